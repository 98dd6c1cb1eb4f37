import SquallCodecs
import SquallCore

/// Subjects, and patterns such as /a/* that cover all below them. A test costs the same however many there are.
struct SubjectPatterns: Equatable {
    /// Most tokens name a few, which are quicker to try than to hash.
    private static var fewPatterns: Int { 8 }

    private let patterns: [Bytes]
    private let index: Set<Bytes>

    init(_ patterns: [Bytes]) {
        self.patterns = patterns
        index = patterns.count > Self.fewPatterns ? Set(patterns) : []
    }

    func covers(_ subject: Bytes) -> Bool {
        guard !index.isEmpty else { return patterns.contains { Self.covers($0, subject) } }
        return index.contains(subject)
            || subject.indices.dropLast().contains {
                subject[$0] == "/" && index.contains("\(subject.slice(0..<$0))/*")
            }
    }

    private static func covers(_ pattern: Bytes, _ subject: Bytes) -> Bool {
        guard pattern.span.extracting(last: 2).equals("/*") else { return pattern == subject }
        return subject.count >= pattern.count
            && subject.span.extracting(first: pattern.count - 1).equals(pattern.span.extracting(droppingLast: 1))
    }
}

/// The subjects that a token opens. A class, so that it takes little room in a session.
final class Permissions: Equatable, Sendable {
    private static let subscribe: Key<Texts?> = Key("sub", .texts, "Subjects to subscribe to; /a/* covers all below /a")
    private static let publish: Key<Texts?> = Key("pub", .texts, "Subjects to publish on")
    private static let all: Key<Texts?> = Key("all", .texts, "Subjects for both")
    static let fields: [Field] = [subscribe.field, publish.field, all.field]

    private static let anything: SubjectPatterns = SubjectPatterns(["/*"])
    static let full: Permissions = Permissions(subscribing: anything, publishing: anything)
    static let readOnly: Permissions = Permissions(subscribing: anything, publishing: SubjectPatterns([]))

    let subscribing: SubjectPatterns
    let publishing: SubjectPatterns

    init(subscribing: SubjectPatterns, publishing: SubjectPatterns) {
        self.subscribing = subscribing
        self.publishing = publishing
    }

    static func == (a: Permissions, b: Permissions) -> Bool {
        a.subscribing == b.subscribing && a.publishing == b.publishing
    }

    func allowsSubscribing(to subject: Bytes) -> Bool { subscribing.covers(subject) }

    func allowsPublishing(on subject: Bytes) -> Bool { publishing.covers(subject) }

    /// The claim `permissions`, with the lists that a scenario gave.
    static func claim(_ settings: Settings) -> JSON {
        func list(_ key: Key<Texts?>) -> JSON? { settings[key].map { .array($0.all.map(JSON.string)) } }
        return JSON(members: ["sub": list(subscribe), "pub": list(publish), "all": list(all)])
    }
}

extension Permissions {
    convenience init(claim: JSON) {
        func list(_ name: StaticString) -> [Bytes] { claim[name]?.elements?.compactMap(\.string) ?? [] }
        self.init(
            subscribing: SubjectPatterns(list("sub") + list("all")),
            publishing: SubjectPatterns(list("pub") + list("all")))
    }
}

/// Whom a server lets do what.
struct Entitlement: OptionGroup {
    enum Mode: String, CaseIterable, SettingValue {
        case none, basic, rules, jwt
    }

    /// What a token is good for.
    struct Grant {
        let permissions: Permissions
        /// As a time since 1970.
        var expiry: Interval?
    }

    private static let mode: Key<Mode> = Key("entitlement", default: .none, "How tokens are judged").refusing {
        guard $0[mode] == .rules, $0[rules] == nil else { return nil }
        return "is rules, but without entitlement_rules no client can connect; add them, or {} to deny all"
    }.warning {
        guard $0.settings[mode] == .basic, $0.settings[allowToken] == nil else { return nil }
        return "is basic, but without entitlement_allow_token no client can publish"
    }
    private static let allowToken: Key<Bytes?> = Key(
        "entitlement_allow_token", .text, "The token that may publish"
    ).secret.only(.with(mode, .basic))
    private static let rules: Key<Named<Settings>?> = Key(
        "entitlement_rules", .named(.record(Permissions.fields)),
        "The tokens that may connect, and their subjects. entitlement: "
            + "rules needs it, and an empty mapping denies everyone"
    ).keepingSecret(.names).only(.with(mode, .rules))

    static let signs: Condition = .with(mode, .jwt)
    /// For a client's settings.
    static let someServerJudges: Condition = .withServer("with an entitlement") { $0[mode] != .none }

    let mode: Mode
    private let allowToken: Bytes?
    private let rules: [Bytes: Permissions]
    private let secret: Bytes

    init(_ read: inout OptionReader) {
        mode = read(Self.mode)
        allowToken = read(Self.allowToken) { $0.needing(Self.mode.field) }
        let entries = read(Self.rules) { $0.needing(Self.mode.field) }?.entries ?? []
        secret = read(CommonOptions.secret) { $0.only(Self.signs) }
        rules = Dictionary(entries.map { ($0.name, Permissions(claim: Permissions.claim($0.value))) }) { $1 }
    }

    /// `time` is since 1970. Without one, no token has expired.
    func grant(for token: Bytes, at time: Interval?) throws(TokenStatus) -> Grant {
        switch mode {
        case .none: return Grant(permissions: .full)
        case .basic: return Grant(permissions: allowToken.map { Crypto.matches($0, token) } == true ? .full : .readOnly)
        case .rules:
            guard let permissions = rules[token] else { throw .invalid }
            return Grant(permissions: permissions)
        case .jwt:
            guard let claims = WebToken.claims(of: token, secret: secret, at: nil),
                let permissions = claims["permissions"], permissions.members != nil,
                let seconds = WebToken.moment("exp", in: claims)
            else { throw .invalid }
            if let now = time?.seconds {
                guard now < seconds else { throw .expired }
                guard WebToken.moment("nbf", in: claims) ?? now <= now else { throw .invalid }
            }
            // Interval(seconds:) would stop at ten years after 1970.
            return Grant(
                permissions: Permissions(claim: permissions),
                expiry: .milliseconds(Int(max(0, min(seconds, 5e9)) * 1000)))
        }
    }
}
