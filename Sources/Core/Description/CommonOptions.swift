/// The options that every protocol's servers and clients take.
package enum CommonOptions {
    package static let key: Key<Bytes> = Key("key", .text, default: "app-key", "The application's public key")
    package static let secret: Key<Bytes> = Key("secret", .text, default: "app-secret", "What signatures are made with")
        .secret
    package static let autoReconnect: Key<Bool> = Key(
        "auto_reconnect", .flag, default: true, "Whether to reconnect after losing the connection")
    package static let acceptQueue: Key<Int?> = Key(
        "accept_queue", .count(atLeast: 1), "Connections that may wait to be accepted before SYNs are dropped"
    ).only(Condition("with a cpu", holds: \.hasCPU).or(.withStep(FaultKind.freeze.rawValue)))
    package static let maxConnections: Key<Int?> = Key(
        "max_connections", .count(atLeast: 0), "Clients served at once; further ones are refused")
    package static let extraPort: Key<Int?> = Key(
        "port", .count(atLeast: 1, atMost: 32_767), "A further port to accept connections on"
    ).warning {
        let isOpen = Endpoint.serverPorts(and: nil).map(Int.init).contains($0.settings[extraPort] ?? 0)
        return isOpen ? "does nothing, since a server accepts connections on this one anyway" : nil
    }
    package static let connectTimeout: Key<Interval> = Key(
        "connect_timeout", .interval, default: .seconds(10), "How long one attempt to connect may take")
}
