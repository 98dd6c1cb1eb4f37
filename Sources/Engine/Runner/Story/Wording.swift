import SquallCore
import SquallModel

/// Puts what happens in a run into words, with its secrets masked.
final class Wording {
    private let plan: Plan
    /// The copies of a broadcast follow each other, and so do the heartbeats of idle connections.
    private var latest: (message: WireMessage, text: String)?

    init(_ plan: Plan) { self.plan = plan }

    func text(of message: WireMessage) -> String {
        if let latest, latest.message.kind == message.kind, latest.message.code == message.code,
            latest.message.content == message.content
        {
            return latest.text
        }
        let text = plan.secrets.masking(message).text
        latest = (message, text)
        return text
    }

    func text(of event: NodeEvent, as type: EventType) -> String {
        var (words, values) = ([type.name], [Bytes()])
        for field in type.fields {
            // Some fields are other names for one value.
            guard let value = event.value(of: field), value.count < 4 && !value.isEmpty || !values.contains(value)
            else { continue }
            words.append("\(field.name)=\(plan.secrets.masking(value, of: field).trimmed)")
            values.append(value)
        }
        return words.joined(separator: " ")
    }

    func text(of fault: FaultRecord, on node: NodeID) -> String {
        // A step's other records are the parts of its fault, or its undoing.
        let step = plan.steps[fault.step].fault
        let what = (fault.kind == step?.kind ? "FAULT " : "") + fault.kind.rawValue
        guard case .partition(let from?, let isOneWay) = step else { return what }
        let far = from.candidates.subtracting(NodeSet(node))
        let names = far.prefix(3).map(plan.topology.directory.name) + (far.count > 3 ? ["\(far.count - 3) more"] : [])
        return what + " from " + (from.isRandom ? "some of " : "") + names.joined(separator: ", ")
            + (isOneWay ? ", one way" : "")
    }
}
