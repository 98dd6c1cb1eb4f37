import Foundation
import Testing

/// A scratch folder in which programs are run as a user would run them.
final class Workspace {
    struct Result {
        let status: Int32
        let output: String
        /// Without the lines of progress, which come or not as the machine is slow or fast.
        let errors: String
    }

    struct Report: Decodable {
        struct Run: Decodable {
            struct Failure: Decodable {
                let rule: String?
                let message: String
            }

            let scenario: String
            let status: String
            let digest: String
            let metrics: [String: Double?]
            let failures: [Failure]
        }

        let version: Int
        let runs: [Run]
    }

    static let project = URL(filePath: #filePath).deletingLastPathComponent().appending(path: "../..").standardized.path
    /// The `squall` that was built together with these tests.
    static let program = Bundle.main.bundleURL.appending(path: "squall").path

    let folder = FileManager.default.temporaryDirectory.appending(path: "squall-test-\(UUID())")

    init() throws { try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true) }

    deinit { try? FileManager.default.removeItem(at: folder) }

    func write(_ text: String, to path: String) throws {
        let file = folder.appending(path: path)
        try FileManager.default.createDirectory(at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
        try Data(text.utf8).write(to: file)
    }

    func read(_ path: String) throws -> Data { try Data(contentsOf: folder.appending(path: path)) }
    func text(_ path: String) throws -> String { String(decoding: try read(path), as: UTF8.self) }
    func report(in out: String = "Reports/latest") throws -> Report {
        try JSONDecoder().decode(Report.self, from: read(out + "/report.json"))
    }

    @discardableResult func squall(_ arguments: String...) throws -> Result { try run([Self.program] + arguments) }

    /// For arguments that hold no space.
    @discardableResult func squall(line: String) throws -> Result {
        try run([Self.program] + line.split(separator: " ").map(String.init))
    }

    @discardableResult func run(_ command: [String]) throws -> Result {
        let process = Process()
        process.executableURL = URL(filePath: "/bin/sh")
        process.arguments = ["-c", #"unset GITHUB_ACTIONS; "$@" >.output 2>.errors"#, "sh"] + command
        process.currentDirectoryURL = folder
        try process.run()
        process.waitUntilExit()
        let progress = /^\[\d+\/\d+\] .+\n/.anchorsMatchLineEndings()
        return Result(
            status: process.terminationStatus, output: try text(".output"),
            errors: try text(".errors").replacing(progress, with: ""))
    }
}

extension Trait where Self == ConditionTrait {
    /// For a test that would take many minutes in a debug build.
    static var needsOptimisedBuild: Self {
        #if DEBUG
            .disabled("needs an optimised build: run make test")
        #else
            .enabled(if: true)
        #endif
    }
}

extension String {
    /// This path of the project, in full.
    var inProject: String { Workspace.project + "/" + self }
}
