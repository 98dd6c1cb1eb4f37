import SquallCore

/// The `whenever` steps that a script has come to.
struct Reactions {
    /// The latest first.
    private var all: [Script.Reaction] = []

    var isEmpty: Bool { all.isEmpty }

    mutating func add(_ reaction: Script.Reaction) { all.insert(reaction, at: 0) }

    /// Gives each new message to the latest step that it fits. The others stay for `expect`.
    func apply(to line: inout ScriptConnection, named socket: String, kept: inout KeptValues, _ context: inout Context)
        throws(Script.ScriptError)
    {
        while line.examined < line.inbox.count {
            let arrival = line.inbox[line.examined]
            guard let (reaction, content) = match(arrival, line.codec, kept) else {
                line.examined += 1
                continue
            }
            line.removeArrival(at: line.examined)
            kept.keep(reaction.trigger.values(in: content) ?? [])
            if let demand = reaction.demand?.filled(from: kept) {
                let failure = demand.content(of: arrival) == nil ? "did not give what was due: \(demand.text)" : nil
                context.judge(line.partner, under: reaction.rule, on: socket, data: content, failure: failure)
            }
            if let reply = reaction.reply { try line.reply(kept.fill(reply).text, &context) }
        }
    }

    private func match(_ arrival: ScriptConnection.Arrival, _ codec: any ScriptCodec, _ kept: KeptValues)
        -> (reaction: Script.Reaction, content: Bytes)?
    {
        for reaction in all {
            guard let content = reaction.trigger.filled(from: kept).content(of: arrival) else { continue }
            if !reaction.needsSignature || codec.isSigned(arrival.message ?? content) {
                return (reaction, content)
            }
        }
        return nil
    }
}
