import SquallCheck
import SquallCore
import SquallKit
import SquallModel
import SquallRunner

/// `squall check` on the capture of a random scenario, against the run that made it.
extension RandomScenario {
    /// Those whose captures can be judged.
    package static let capturedProtocols = Squall.protocols.filter { $0.captureRequirements != nil }.map(\.name)

    package static func defects(of protocolName: String) -> [Defect] {
        Squall.protocols.first { $0.name == protocolName }!.roles.flatMap { role in
            role.defects.map { Defect(role: role.name, name: $0.name) }
        }
    }

    /// Most have no CPU and no frozen node, since only a check that is given the scenario can excuse those.
    package static func forCapture(_ protocolName: String, seed: UInt64, defect: Defect? = nil) throws -> RandomScenario
    {
        try RandomScenario(protocolName, seed: seed, isPrompt: defect != nil || seed % 4 != 0, defect: defect)
    }

    /// Returns the rules that the run broke, and where a check differs from it. The capture goes into the folder `scratch`.
    package func compareWithCapture(scratch: String) throws -> (broken: [String], differences: [String]) {
        let plan = try load(text).checkedPlan()
        // A capture on one server or client must blame nobody either, though it may miss a defect.
        var options = CaptureOptions.pcap
        let places = [nil, NodeID(0), NodeID(plan.topology.directory.count - 1)]
        if defect == nil { options.node = places[Int(plan.seed % 3)] }
        let files = RunFiles(id: "run", plan, options, isTraced: false)
        let ran = try files.record(plan, in: OutputFolder(scratch, claiming: files.paths)) { _ in }
        // A defect may keep a run from ending, and it then has no verdicts.
        if let interruption = ran.interruption { return ([interruption.message], []) }
        var differences: [String] = []
        for knowledge in isPrompt ? [CaptureRequirements.Knowledge.scenario, .secrets] : [.scenario] {
            let checked = try CaptureChecker.outcome(
                of: "\(scratch)/\(files.paths[0])", as: description, description.captureRequirements!,
                among: knowledge == .scenario ? plan : anonymousPlan(), knowing: knowledge
            ) { _ in }
            differences += checked.rules.filter { !ran.broken.contains($0.rule.id) }.flatMap(\.examples).map {
                "with \(knowledge), only check finds \($0.rule.id) at \($0.time): \($0.message)"
            }
            // A capture ends with its last packet, which may be before a deadline.
            differences += ran.rules.compactMap(\.examples.first).filter { violation in
                violation.time + .seconds(10) < checked.end
                    && checked[rule: violation.rule.id].map { $0.all.verdict != .broken && $0.excuse == nil } == true
            }.map { "with \(knowledge), only the run finds \($0.rule.id) at \($0.time): \($0.message)" }
        }
        return (ran.broken, differences)
    }

    /// Servers with the default secrets, and clients, as `check` has them without a scenario.
    private func anonymousPlan() throws -> Plan {
        let server = description.roles.first { $0.stance == .listens }!.name
        let client = description.roles.first { $0.stance == .dials }!.name
        let nodes = "{server: {role: \(server), count: 16}, client: {role: \(client), count: 16}}"
        return try load("{protocol: \(description.name), duration: 1s, nodes: \(nodes)}").checkedPlan()
    }
}
