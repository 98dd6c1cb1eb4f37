import SquallCodecs
import SquallCore
import SquallKit
import SquallModel
import SquallReport
import SquallRunner
import SquallScenario
import SquallSimulator

/// Loads a scenario from text. `files` are the others that it may include.
package func load(
    _ text: String, files: [String: String] = [:], parameters: [String: String] = [:], seed: UInt64? = nil,
    protocols: [ProtocolDescription] = Squall.protocols
) throws -> Scenario {
    var loader = ScenarioLoader(protocols: protocols) { path in
        guard let contents = path == "test.yaml" ? text : files[path] else {
            throw FileError(cannot: "read", path, because: "no such file")
        }
        return Array(contents.utf8)
    }
    loader.parameters = parameters
    loader.seed = seed
    return try loader.load("test.yaml")
}

/// Runs a scenario without keeping its trace.
package func outcome(of text: String) throws -> Outcome { try load(text).checkedPlan().outcome }

private let scenarios = FilePath(#filePath).folder.appending("../../Scenarios")

package let scenariosFolder = scenarios.text

/// A file under Scenarios/.
package func text(of file: String) throws -> String {
    String(decoding: try Disk.read(scenarios.appending(file).text), as: UTF8.self)
}

/// The scenarios in a folder under Scenarios/, loaded with these parameters.
package func plans(in folder: String, parameters: [String: String] = [:]) throws -> [Plan] {
    let path = scenarios.appending(folder)
    var loader = ScenarioLoader(protocols: Squall.protocols, read: Disk.read)
    loader.parameters = parameters
    return try Disk.names(in: path.text).filter { $0.hasSuffix(".yaml") }.compactMap {
        try loader.load(path.appending($0).text).plan
    }
}

extension Plan {
    private final class Wire: RunListener {
        var bytes = Bytes()

        func tap(_ taps: inout Taps) {}
        func add(_ record: Record, _ symbols: borrowing SymbolTable) {
            if case .stream(_, .data(let more)) = record.body { bytes.append(more) }
            if case .transmission(_, let more) = record.body { bytes.append(more) }
        }
    }

    package var outcome: Outcome { Run.outcome(of: self) { _ in } }

    /// All that any node sends in a run, as text.
    package var bytesSent: String {
        let wire = Wire()
        _ = Run.outcome(of: self, listeners: [wire]) { _ in }
        return wire.bytes.text
    }
}

extension Outcome {
    /// The ids of the rules that were broken where the scenario did not ask for it.
    package var broken: [String] { rules.filter { $0.all.violations > 0 }.map(\.rule.id) }

    package subscript(rule id: String) -> RuleResult? { rules.first { $0.rule.id == id } }
}

extension Scenario {
    struct Invalid: Error {
        let messages: [String]
    }

    func checkedPlan() throws -> Plan {
        guard let plan else { throw Invalid(messages: diagnostics.map(\.message)) }
        return plan
    }
}

/// A scenario that has been run, with its trace.
package struct Play {
    /// One line of the trace.
    package struct Line {
        let json: JSON

        package var time: Double { Double(self["t"]) ?? -1 }
        package var node: String { self["node"] }
        package subscript(field: String) -> String { json[named: Bytes(field)]?.text.text ?? "" }
    }

    private final class Tracer: RunListener {
        let encoder: TraceEncoder
        var lines: [Bytes] = []

        init(_ plan: Plan) { encoder = TraceEncoder(plan) }
        func tap(_ taps: inout Taps) { taps.messages = true }
        func add(_ record: Record, _ symbols: borrowing SymbolTable) {
            if let line = encoder.line(for: record, symbols) { lines.append(line) }
        }
    }

    package let outcome: Outcome
    private let trace: [Line]

    /// The protocol is Eventflit, unless the text starts by naming one.
    package init(_ text: String, seed: UInt64? = nil, protocols: [ProtocolDescription] = Squall.protocols) throws {
        let text = text.hasPrefix("protocol:") ? text : "protocol: eventflit\n" + text
        try self.init(load(text, seed: seed, protocols: protocols).checkedPlan())
    }

    package init(_ plan: Plan) throws {
        let tracer = Tracer(plan)
        outcome = Run.outcome(of: plan, listeners: [tracer]) { _ in }
        trace = try tracer.lines.map { Line(json: try JSON(parsing: $0)) }
    }

    /// Empty if the run passed and kept to every rule.
    package var failures: [String] {
        outcome.verdicts.filter { !$0.passed }.map(\.message) + (outcome.interruption.map { [$0.message] } ?? [])
            + outcome.rules.flatMap(\.examples).map { "\($0.rule.id) at \($0.time): \($0.message)" }
    }

    package subscript(metric: String) -> Double? { outcome.metrics.first { $0.key.name == metric }?.value }

    package func events(_ event: String, of node: String? = nil, where fields: [String: String] = [:]) -> [Line] {
        trace.filter { line in
            line["event"] == event && line.node == node ?? line.node && fields.allSatisfy { line[$0] == $1 }
        }
    }

    /// When the node's connection entered this state.
    package func times(_ node: String, _ state: String) -> [Double] {
        events("state", of: node, where: ["to": state]).map(\.time)
    }
}
