import SquallCore

/// Turns what scripted peers expected into findings on the nodes that they talk to.
extension Wiretap {
    package func watch(
        _ event: borrowing Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
    ) {
        guard let rule = court.number(ofRule: symbols[event.labels.0].text) else { return }
        let party = scripts[node]?.partner ?? court.party(node)
        if event.kind == Script.answered.kind { return court.exercise(number: rule, by: party) }
        guard event.kind == Script.unanswered.kind else { return }
        court.convict(party, ofBreaking: rule, event.data.text, wire: scripts[node]?.transcript.messages ?? [])
    }

    package mutating func script(of node: NodeID, isExpecting: Bool) {
        scripts[node, default: (Transcript(), nil, false)].isExpecting = isExpecting
    }

    package func finish(_ court: inout Court) {
        for (node, script) in scripts.sorted(by: { $0.key.index < $1.key.index }) {
            guard script.isExpecting else {
                court.exercise(WebRule.scriptFinished, by: court.party(node))
                continue
            }
            court.convict(
                court.party(node), ofBreaking: WebRule.scriptFinished.rawValue,
                "still expected something when the run ended", wire: script.transcript.messages)
        }
    }

    mutating func record(_ message: WireMessage, forScriptOf script: Party, with partner: Party) {
        scripts[script.node, default: (Transcript(), nil, false)].transcript.append(message)
        scripts[script.node]?.partner = partner
    }
}
