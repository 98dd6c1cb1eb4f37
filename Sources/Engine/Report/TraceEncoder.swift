import SquallCore
import SquallWire

/// The lines of trace.jsonl: a header, then one for each event and for each fault.
package struct TraceEncoder {
    private static var version: Int { 1 }

    private let plan: Plan

    package init(_ plan: Plan) { self.plan = plan }

    /// Shaped like any other line, so that a reader needs no special case.
    package var header: Bytes {
        line(
            at: .start, node: .null, event: "trace",
            [
                JSON.Member("version", JSON(Self.version)), JSON.Member("scenario", JSON(plan.name)),
                JSON.Member("seed", JSON(plan.seed)),
            ])
    }

    /// Nil for a record that is not traced.
    package func line(for record: Record, _ symbols: borrowing SymbolTable) -> Bytes? {
        var name: JSON { JSON(plan.topology.directory.name(of: record.node)) }
        switch record.body {
        case .event(let event):
            guard let type = plan.topology.role(of: record.node).events.first(where: { $0.kind == event.kind }) else {
                return nil
            }
            var members: [JSON.Member] = []
            for field in type.fields {
                guard let value = event.value(of: field, symbols) else { continue }
                let typed = field.form == .number ? try? JSON(parsing: value) : nil
                members.append(JSON.Member(Bytes(field.name), typed ?? .string(value)))
            }
            return line(at: record.time, node: name, event: type.name, members)
        case .fault(let fault):
            return line(
                at: record.time, node: name, event: "fault",
                [
                    JSON.Member("fault", JSON(fault.kind.rawValue)),
                    JSON.Member("step", JSON(plan.steps[fault.step].name)),
                ])
        case .stream, .note, .traffic, .queued, .dropped, .packet, .transmission, .radio, .radioPacket, .journeyEnded:
            return nil
        }
    }

    private func line(at time: Instant, node: JSON, event: String, _ fields: [JSON.Member]) -> Bytes {
        let start = [
            JSON.Member("t", JSON(time.sinceStart.seconds)), JSON.Member("node", node),
            JSON.Member("event", JSON(event)),
        ]
        var line = JSON.object(start + fields).encoded()
        line.append("\n")
        return line
    }
}
