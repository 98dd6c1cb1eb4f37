import SquallCore

/// What is known of one scripted peer.
struct ScriptView {
    /// For each node that it deals with, all their connections in one.
    var transcripts: [NodeID: Transcript] = [:]
    /// Whom its last step that waited was waiting for.
    var partner: NodeID?
    var hasSteps: Bool = false
    /// Whether a step broke a must-rule, which says enough of why the script went no further.
    var hasFailed: Bool = false

    var wire: [WireMessage] { partner.flatMap { transcripts[$0] }?.messages ?? [] }
}

/// Turns what scripted peers expected into findings on the nodes that they talk to.
extension ConnectionTracker {
    package mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        guard event.kind != Script.silent.kind else { return excuseSilence(of: node) }
        guard event.kind == Script.answered.kind || event.kind == Script.unanswered.kind, let script = scripts[node],
            let (number, rule) = context.entry(forRule: symbols[event.labels.0].text)
        else { return }
        let party = context.party(script.partner ?? node)
        guard event.kind == Script.unanswered.kind else { return context.exercise(number: number, by: party) }
        context.recordViolation(party, ofBreaking: number, event.data.text, wire: pattern.masking(script.wire))
        if rule.level == .must { scripts[node]?.hasFailed = true }
    }

    package mutating func watch(_ note: Note, on node: NodeID) {
        if case .script(let hasSteps) = note { scripts[node, default: ScriptView()].hasSteps = hasSteps }
        if case .partner(let partner) = note { scripts[node, default: ScriptView()].partner = partner }
    }

    /// Judges whether the node's script is done, as it must be when the node crashes.
    mutating func endScript(of node: NodeID, _ context: inout RuleContext) {
        guard let script = scripts.removeValue(forKey: node) else { return }
        guard !script.hasFailed else {
            context.stoppedScripts += script.hasSteps ? [node] : []
            return
        }
        guard script.hasSteps else { return context.exercise(WebRule.scriptFinished, by: context.party(node)) }
        context.recordViolation(
            context.party(node), ofBreaking: WebRule.scriptFinished.rawValue, "left steps undone",
            wire: pattern.masking(script.wire))
    }

    package mutating func finish(_ context: inout RuleContext) {
        for node in scripts.keys.sorted(by: { $0.index < $1.index }) { endScript(of: node, &context) }
    }

    /// A script that plays dead owes its partner nothing more on the connections that they have.
    private mutating func excuseSilence(of node: NodeID) {
        guard let partner = scripts[node]?.partner else { return }
        for slot in connections.indices {
            let ends = (party(.client, on: slot).node, party(.server, on: slot).node)
            guard ends == (node, partner) || ends == (partner, node) else { continue }
            self[slot].pendingReplies = []
            self[slot].isWindingDown = true
        }
    }

    /// The connection's last message.
    @inline(never) mutating func recordForScripts(on slot: Int) {
        guard let message = lastMessage(on: slot) else { return }
        for side in [Side.client, .server] where party(side, on: slot).isScripted {
            let (script, partner) = (party(side, on: slot).node, party(side.other, on: slot).node)
            scripts[script, default: ScriptView()].transcripts[partner, default: Transcript()].append(message)
        }
    }
}
