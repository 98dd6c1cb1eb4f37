import Glibc
import SquallCheck
import SquallCore
import SquallModel
import SquallReport
import SquallRunner
import SquallScenario

/// `squall check`
enum CheckCommand {
    static let protocolName: Option = Option(name: "--protocol", value: "NAME", help: "The protocol to judge")
    static let scenario: Option = Option(
        name: "--scenario", value: "FILE", help: "The scenario that made the capture, for its nodes and their options")
    private static let keyLog: Option = Option(
        name: "--keylog", value: "FILE", help: "Secrets to decrypt TLS with, as SSLKEYLOGFILE has programs write them")
    private static let set: Option = Option(
        name: Suite.set.name, value: "NAME=VALUE",
        help: "The server's key, secret or app_id; or a parameter of the scenario")

    static let command: Command = Command(
        name: "check", summary: "Judge a capture made anywhere by a protocol's rules",
        operands: "CAPTURE --protocol NAME",
        note: "A CAPTURE is pcap or pcapng, which may be gzipped, or - for standard input.",
        output: .replaces,
        options: [protocolName, set, Suite.setFromEnvironment, keyLog, scenario] + Results.options + [.quiet],
        perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        guard arguments.paths.count == 1, let path = arguments.paths.first else {
            throw UsageError("check takes one capture; see squall check --help")
        }
        let (description, requirements) = try chosen(arguments, among: protocols)
        // A mistyped path must not cost the earlier result.
        guard path == "-" || access(path, R_OK) == 0 else { throw FileError(cannot: "read", path) }
        guard !Disk.isFolder(path) else { throw FileError(cannot: "read", path, because: "it is a folder") }
        let keys = try keys(in: arguments.all(keyLog))
        let (plan, knowledge) = try Self.plan(arguments, for: description, among: protocols)
        guard var plan else { return .badInput }
        let id = path == "-" ? "capture" : FilePath(path).stem
        plan.name = "\(description.name) in a capture"
        let results = try Results(arguments, orders: [], ids: [id], protocols: protocols)

        // Ctrl-C ends the program that writes to the pipe, and what it wrote is then judged.
        if path == "-", lseek(STDIN_FILENO, 0, SEEK_CUR) < 0 { Signals.watch([SIGINT]) }
        let (start, progress) = (ContinuousClock.now, Progress(total: 1))
        let outcome = try CaptureChecker.outcome(
            of: path, as: description, requirements, among: plan, knowing: knowledge, keys: keys
        ) {
            progress.show("\(id.prefix(40)): frame \($0)")
        }
        let facts = outcome.capture ?? CaptureFacts()
        guard facts.connections > 0 || knowledge != .scenario || facts.foreignConnections == 0 else {
            throw UsageError(
                "'\(path)' has no traffic of \(description.name) between the scenario's nodes; --scenario is only for a capture that Squall made"
            )
        }
        guard facts.connections > 0 else { throw lack(of: description.name, in: path, facts) }
        let settings = try Suite.words(for: Suite.assignments(arguments), variables: Suite.variables(arguments))
        let words =
            [command.name, path, protocolName.name, description.name]
            + arguments.all(keyLog).flatMap { [keyLog.name, $0] }
            + arguments.all(scenario).suffix(1).flatMap { [scenario.name, $0] } + settings
        let run = RunReport(
            id: id, file: path, plan: plan, outcome: outcome, files: [],
            arguments: words.shellLine,
            isKnownFailure: results.known.excuses(id, outcome))
        progress.finish(0, lines: Summary(run: run, since: start).lines)
        let status = try results.publish([run])
        Terminal.output.annotate(warnings: Problem.unjudgedConnections(in: run))
        guard let damage = facts.damage else { return status }
        Terminal.errors.write([
            "squall: " + Terminal.errors.styled("error:", .bad) + " '\(path)' is damaged: \(damage)".printable
        ])
        return outcome.rules.contains(where: \.fails) ? .failed : .badInput
    }

    /// No message quotes a line, since any of them may hold a secret.
    private static func keys(in paths: [String]) throws(FileError) -> KeyLog {
        let keys = KeyLog()
        for path in paths {
            ResultFolder.note(input: path)
            let (secrets, badLines) = keys.add(Bytes(try Disk.read(path, limit: .mebibytes(1024))))
            switch (secrets, badLines.first) {
            case (0, _?):
                let advice = "give the file that a program writes when SSLKEYLOGFILE is set, and not a private key"
                throw FileError(cannot: "read", path, because: "it is no TLS key log; \(advice)")
            case (0, nil):
                Terminal.warn("the key log '\(path)' has no secrets of TLS 1.2 or 1.3")
            case (_, let first?):
                Terminal.warn(
                    "the key log '\(path)' has \(badLines.count.of("malformed line")), the first at line \(first)")
            case (_, nil):
                break
            }
        }
        return keys
    }

    private static func lack(of protocolName: String, in path: String, _ facts: CaptureFacts) -> UsageError {
        if facts.frames == 0, let damage = facts.damage { return UsageError("cannot read '\(path)': \(damage)") }
        var reasons = facts.remarks.map(\.text)
        if facts.shortFrames > 0 { reasons.append("the snap length cut \(facts.shortFrames.of("frame"))") }
        if let damage = facts.damage { reasons.append(damage) }
        let lack = "'\(path)' has no traffic of \(protocolName) that can be judged, in \(facts.frames.of("frame"))"
        return UsageError(([lack] + reasons).joined(separator: "; "))
    }

    private static func chosen(_ arguments: Arguments, among protocols: [ProtocolDescription]) throws(UsageError) -> (
        ProtocolDescription, CaptureRequirements
    ) {
        let names = protocols.filter { $0.captureRequirements != nil }.map(\.name)
        guard let name = arguments.all(protocolName).last else {
            throw UsageError("say which protocol to judge: --protocol \(names.joined(separator: ", "))")
        }
        guard let description = protocols.first(where: { $0.name == name.lowercased() }) else {
            throw UsageError("unknown protocol '\(name)'; \(Spelling.advice(for: name, among: names))")
        }
        guard let requirements = description.captureRequirements else {
            throw UsageError("the rules of \(name) need what its applications say, which no capture holds")
        }
        return (description, requirements)
    }

    /// The plan is nil if the scenario has errors, which are then printed.
    private static func plan(
        _ arguments: Arguments, for description: ProtocolDescription, among protocols: [ProtocolDescription]
    )
        throws -> (Plan?, CaptureRequirements.Knowledge)
    {
        if let file = arguments.all(scenario).last {
            let suite = try Suite(
                arguments, paths: [file], protocols: protocols, allowsOpenEnd: true, runsNothing: true)
            if !suite.isSound { suite.printDiagnostics() }
            return (suite.scenarios.first?.plan, .scenario)
        }
        guard let parties = UnknownParties(description) else {
            throw UsageError("\(description.name) has no servers and clients; give --scenario")
        }
        let given = try ResultFolder.loading { try Suite.assignments(arguments) }
        let wanted = parties.credentialNames
        if let stranger = given.keys.sorted().first(where: { !wanted.contains($0) }) {
            throw UsageError(
                "--set names '\(stranger)'; without --scenario it takes \(wanted.isEmpty ? "nothing" : wanted.joined(separator: ", "))"
            )
        }
        if !given.isEmpty, let missing = wanted.first(where: { given[$0]?.isEmpty != false }) {
            throw UsageError("signatures need all of \(wanted.joined(separator: ", ")); add --set \(missing)=VALUE")
        }
        for (name, value) in given {
            KnownSecrets.add(setting: name, values: [])
            try Suite.requireGiven(name, value)
        }
        let hidden = try Suite.variables(arguments).keys.sorted().compactMap { given[$0] }
        let read = try parties.scenario(credentials: given, secrets: hidden, protocols)
        guard let plan = read.plan else {
            throw UsageError("--set: " + read.diagnostics.map(\.message).joined(separator: "; "))
        }
        return (plan, given.isEmpty ? .nothing : .secrets)
    }
}
