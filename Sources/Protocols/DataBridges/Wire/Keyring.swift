import SquallCodecs
import SquallCore

/// An application's keys, each with its secret and with what a client that has it may do.
struct Keyring: OptionGroup {
    struct Entry {
        let secret: Bytes
        var mayPublish: Bool
        var mayCall: Bool
    }

    /// Who has logged in.
    struct Pass {
        let key: Int
        let isBackend: Bool
        /// False in a capture, for an application whose secret is not known.
        var isVerified: Bool = true
    }

    static let publish: Key<Bool?> = Key(
        "publish", .flag, "Whether its clients may publish to public channels; true by default")
    static let rpc: Key<Bool?> = Key("rpc", .flag, "Whether its clients may call RPC servers; true by default")
    private static let secret: Key<Bytes?> = Key("secret", .text, "The key's secret; the router's own by default")
        .secret

    /// How far a backend's clock may be from the router's, in seconds.
    private static var clockTolerance: Int { 300 }

    private var entries: [Entry] = []
    private var indices: [Bytes: Int] = [:]

    init(_ read: inout OptionReader) {
        let ownKey = read(CommonOptions.key)
        let ownSecret = read(CommonOptions.secret)
        let others: Named<Settings>? = read(
            "keys", .named(.record([Self.publish.field, Self.rpc.field, Self.secret.field])),
            "Further keys of the application by name, and what "
                + "clients with each key may do. Backends may do everything")
        for (name, rights) in [(ownKey, Settings())] + (others?.entries ?? []) {
            indices[name] = entries.count
            entries.append(Entry(secret: rights[Self.secret] ?? ownSecret, mayPublish: true, mayCall: true))
            _ = edit(name, publish: rights[Self.publish], rpc: rights[Self.rpc])
        }
    }

    subscript(pass: Pass) -> Entry { entries[pass.key] }

    /// Returns false if there is no such key.
    mutating func edit(_ key: Bytes, publish: Bool?, rpc: Bool?) -> Bool {
        guard let index = indices[key] else { return false }
        if let publish { entries[index].mayPublish = publish }
        if let rpc { entries[index].mayCall = rpc }
        return true
    }

    /// Whether the credential names one of the keys, be it good or not.
    func hasKey(of credential: Bytes) -> Bool {
        indices[credential] != nil
            || credential.split(at: ":").flatMap { Crypto.bytes(fromBase64: $0.before) }.flatMap { indices[$0] } != nil
    }

    /// Nil for a credential that is not good. Without a `time`, its age does not count.
    func pass(for credential: Bytes, at time: Interval?) -> Pass? {
        if let key = indices[credential] { return Pass(key: key, isBackend: false) }
        let parts = credential.parts(separatedBy: ":").map(Crypto.bytes)
        guard parts.count == 3, let name = parts[0], let stamp = parts[1], let given = parts[2],
            let key = indices[name],
            let seconds = stamp.unsigned(), abs(seconds - (time?.wholeSeconds ?? seconds)) <= Self.clockTolerance,
            Crypto.matches(given, Login.signature(key: name, stamp: stamp, secret: entries[key].secret))
        else { return nil }
        return Pass(key: key, isBackend: true)
    }
}
