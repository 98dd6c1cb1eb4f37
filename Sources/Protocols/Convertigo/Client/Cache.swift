import SquallCodecs
import SquallCore

/// Replies to earlier calls, on disk.
struct Cache {
    struct Policy {
        typealias Priority = Convertigo.LocalCache.Priority

        private static let priority: Key<Priority> = Key(
            "priority", default: .local, "Whether the cache or the server is asked first"
        )
        .only(.with(isEnabled))
        private static let lifetime: Key<Interval> = Key(
            "ttl", .delay, default: .zero, "How long the reply may be served again; 0 for ever"
        ).only(.with(isEnabled))
        private static let isEnabled: Key<Bool> = Key("enabled", .flag, default: true, "Whether the cache is used")

        static let fields: [Field] = [priority.field, lifetime.field, isEnabled.field]

        let priority: Priority
        /// Zero for ever.
        let lifetime: Interval
        let isEnabled: Bool

        init(_ settings: Settings) {
            (priority, lifetime, isEnabled) = (
                settings[Self.priority], settings[Self.lifetime], settings[Self.isEnabled]
            )
        }

        /// As the SDK's `__localCache`, where the time is in milliseconds.
        init(parameter: JSON) throws(CallError) {
            guard let priority = Priority(rawValue: parameter["priority"]?.text.text.lowercased() ?? ""),
                let milliseconds = (parameter["ttl"] ?? JSON(0)).integer,
                let isEnabled = (parameter["enabled"] ?? .bool(true)).flag
            else {
                throw CallError(
                    "invalid_cache",
                    "__localCache takes a priority, LOCAL or SERVER, and a ttl in milliseconds")
            }
            (self.priority, self.isEnabled) = (priority, isEnabled)
            // To the SDK, a time below zero means for ever too.
            lifetime = .milliseconds(min(max(milliseconds, 0), Interval.longest.wholeMilliseconds))
        }
    }

    static let stored: EventType = EventType(
        "cached", "A reply was put into the cache. ttl is in seconds",
        fields: [EventField("cache_key", .first), EventField("ttl", .data, .number)])

    /// Expiries are by the device's own clock.
    private var entries: [Bytes: (body: Bytes, expiry: Interval?)] = [:]

    /// The same whatever the order of the parameters.
    static func key(of form: Form, as format: ReplyFormat) -> Bytes {
        let sorted = Form(fields: form.fields.sorted { $0.name < $1.name })
        return Crypto.md5("\(format.path)?\(sorted.encoded())").hex
    }

    func reply(for key: Bytes, evenIfExpired: Bool = false, _ context: borrowing Context) -> Bytes? {
        guard let (body, expiry) = entries[key] else { return nil }
        let now = context.unixTime
        return evenIfExpired || now <= expiry ?? now ? body : nil
    }

    mutating func store(_ body: Bytes, for key: Bytes, _ policy: Policy, _ context: inout Context) {
        entries[key] = (body.compacted, policy.lifetime == .zero ? nil : context.unixTime + policy.lifetime)
        context.emit(
            Event(Self.stored.kind, context.symbol(key), data: Bytes(policy.lifetime.seconds.text(decimals: 9))))
    }
}
