import SquallCore
import SquallRunner

/// `squall serve`
enum ServeCommand {
    static let command: Command = Command(
        name: "serve", summary: "Run one scenario in real time, with a node that real clients can reach",
        operands: "FILE --listen NODE=[HOST:]PORT", note: "It runs for the scenario's duration, or until Ctrl-C.",
        output: .replaces,
        options: [
            WiringOptions.listen, WiringOptions.certificate, WiringOptions.key, WiringOptions.target, WiringOptions.tls,
            Suite.seed, Suite.set, Suite.setFromEnvironment, ProgramOptions.program, ProgramOptions.allow,
        ]
            + RunOrder.options + Results.options, perform: perform)

    private static func perform(_ arguments: Arguments, protocols: [ProtocolDescription]) throws -> ExitStatus {
        guard arguments.paths.count == 1, !Disk.isFolder(arguments.paths[0]) else {
            throw UsageError("serve takes one scenario file; see squall serve --help")
        }
        guard arguments.has(WiringOptions.listen) else {
            throw UsageError("say which node real clients are to reach, as in --listen hub=6001")
        }
        let suite = try Suite(arguments, protocols: protocols, allowsOpenEnd: true)
        suite.printDiagnostics()
        guard let (id, scenario, plan) = suite.identified.first else { return .badInput }

        let order = try RunOrder(command.name, id: id, scenario, plan, of: suite, arguments)
        let results = try Results(arguments, orders: [order], ids: [id], protocols: protocols)
        try Memory.admit([plan])
        Signals.watch()
        let start = ContinuousClock.now
        let run = try order.carryOut(for: results) { _ in }
        Terminal.output.write(Summary(run: run, since: start).lines)
        return try results.publish([run])
    }
}
