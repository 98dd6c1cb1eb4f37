import SquallCore

extension Script {
    /// What a `whenever` step does with each message that fits it, for the rest of the script.
    struct Reaction {
        private static let signature: Key<Bool> = Key(
            "signed", .flag, default: false, "Whether only a message with a valid signature fits")
        private static let reply: Key<Bytes?> = Key("reply", .content, "One of the protocol's messages, to answer with")
        private static let demand: Key<Bytes?> = Key(
            "must", .content, "What it must also contain, or else its sender breaks the rule")

        static func fields(signs: Bool) -> [Field] {
            let signature = signs ? signature : signature.idle(noSignatures)
            return Expectation.fields + [signature.field, reply.field, demand.field]
        }

        let trigger: Expectation
        let needsSignature: Bool
        let reply: Bytes?
        let demand: Expectation?
        let rule: String

        init(_ arguments: Settings, rule: Key<String>) throws(ScriptError) {
            let trigger = try Expectation(arguments)
            self.trigger = trigger
            needsSignature = arguments[Self.signature]
            reply = arguments[Self.reply]
            demand = arguments[Self.demand].map(trigger.matching)
            self.rule = arguments[rule]
            guard demand == nil else { return }
            try arguments.forbid([rule.field])
            guard reply != nil else { throw ScriptError("'whenever' does nothing without 'reply' or 'must'; add one") }
        }
    }
}
