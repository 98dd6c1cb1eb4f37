import CResources
import SquallCore

/// `squall new`
enum NewCommand {
    static let command: Command = Command(
        name: "new", summary: "Print a scenario to start from", operands: "PROTOCOL",
        note: "Keep it in a file, as in squall new PROTOCOL > first.yaml.", completion: .words(names), options: []
    ) { arguments, protocols in
        let name = try arguments.onlyWord("protocol", among: names(protocols))
        Terminal.output.write(String(cString: squall_starter(name)))
        return .passed
    }

    private static func names(_ protocols: [ProtocolDescription]) -> [String] {
        protocols.map(\.name).filter { squall_starter($0) != nil }
    }
}
