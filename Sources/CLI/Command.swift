import SquallCore

enum ExitStatus: Int32, CaseIterable {
    case passed = 0
    case failed = 1
    case badInput = 2

    var meaning: String {
        switch self {
        case .passed: "all passed"
        case .failed: "something failed"
        case .badInput: "bad usage or input"
        }
    }
}

/// One of the things that `squall` does. Help, the man page and completions are drawn from this.
struct Command {
    let name: String
    let summary: String
    /// What follows its name, and a sentence on that.
    var operands: String = "PATH..."
    var note: String = "A PATH is a scenario file, or a folder to search for them."
    var completion: Completion = .files
    var output: ResultFolder.Policy = .unused
    let options: [Option]
    let perform: @Sendable (Arguments, [ProtocolDescription]) throws -> ExitStatus

    var allOptions: [Option] { options + Option.universal }

    var usage: String {
        ["squall", name, operands, options.isEmpty ? "" : "[OPTIONS]"].filter { !$0.isEmpty }.joined(separator: " ")
    }
}
