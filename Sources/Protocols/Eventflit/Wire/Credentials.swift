import SquallCore
import SquallWire

/// An application's identity, and the signatures made with it.
struct Credentials {
    static let appID: Key<String> = Key("app_id", .text, default: "1", "The application's id in the HTTP API")
    static let key: Key<String> = Key("key", .text, default: "app-key", "The application's public key")
    static let secret: Key<String> = Key("secret", .text, default: "app-secret", "What signatures are made with")
    static let fields: [Field] = [appID.field, key.field, secret.field]

    /// How far a request's timestamp may be from the server's clock, in seconds.
    private static var clockTolerance: Int { 600 }

    let eventsPath: Bytes
    let key: Bytes
    private let secret: Bytes

    init(_ options: Settings) {
        eventsPath = "/apps/\(Bytes(options[Self.appID]).percentEncoded)/events"
        key = Bytes(options[Self.key])
        secret = Bytes(options[Self.secret])
    }

    /// Lets one socket into one private or presence channel.
    func authorization(socketID: Bytes, channel: Bytes, channelData: Bytes?) -> Bytes {
        let text: Bytes = channelData.map { "\(socketID):\(channel):\($0)" } ?? "\(socketID):\(channel)"
        return "\(key):\(signature(of: text))"
    }

    /// The target of a signed request to the HTTP API.
    func signedTarget(method: Bytes, path: Bytes, body: Bytes, at time: Interval) -> Bytes {
        var query = Form([
            "auth_key": key, "auth_timestamp": "\(time.wholeSeconds)", "auth_version": "1.0",
            "body_md5": Bytes(Crypto.md5(body).hex),
        ])
        query.fields.append(("auth_signature", signature(method: method, path: path, query: query)))
        return "\(path)?\(query.encoded())"
    }

    /// What is wrong with the signature of a request to the HTTP API, if anything.
    func objection(to request: HTTPRequest, at time: Interval) -> String? {
        let query = request.query
        guard query["auth_key"] == key else { return "Unknown auth_key" }
        guard let stamp = query["auth_timestamp"]?.unsigned(), abs(stamp - time.wholeSeconds) <= Self.clockTolerance
        else { return "auth_timestamp is not within \(Self.clockTolerance) seconds of the server's clock" }
        guard request.body.isEmpty || query["body_md5"] == Bytes(Crypto.md5(request.body).hex) else {
            return "body_md5 does not match the body"
        }
        let expected = signature(method: request.method, path: request.path, query: query)
        return Crypto.matches(query["auth_signature"] ?? Bytes(), expected) ? nil : "Invalid signature"
    }

    private func signature(method: Bytes, path: Bytes, query: Form) -> Bytes {
        var signed = query
        signed.fields = query.fields.filter { !$0.name.span.equalsIgnoringCase("auth_signature") }
            .map { (name: Bytes($0.name.map(\.lowercased)), value: $0.value) }
            .sorted { $0.name.lexicographicallyPrecedes($1.name) }
        return signature(of: "\(method)\n\(path)\n\(signed.encoded(escaping: false))")
    }

    private func signature(of text: Bytes) -> Bytes { Bytes(Crypto.hmacSHA256(text, key: secret).hex) }
}
