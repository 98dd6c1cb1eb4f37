import SquallCodecs
import SquallCore

/// An application's identity, and the signatures made with it.
final class Credentials: OptionGroup {
    static let appID: Key<Bytes> = Key("app_id", .text, default: "1", "The application's id in the HTTP API")

    /// How far a request's timestamp may be from the server's clock, in seconds.
    private static var clockTolerance: Int { 600 }

    /// Percent-encoded.
    let appID: Bytes
    let key: Bytes
    let escapedKey: Bytes
    private let signer: Signer

    convenience init(_ read: inout OptionReader) {
        self.init(
            appID: read(Self.appID).percentEncoded, key: read(CommonOptions.key), secret: read(CommonOptions.secret))
    }

    /// A client has no use for the id.
    init(appID: Bytes = Bytes(), key: Bytes, secret: Bytes) {
        (self.appID, self.key, escapedKey, signer) = (appID, key, key.percentEncoded, Signer(key: secret))
    }

    /// The same application with the wrong secret.
    var forged: Credentials { Credentials(appID: appID, key: key, secret: signer.key.forged) }

    // MARK: Sockets

    /// Lets one socket into one private or presence channel.
    func authorization(socketID: Bytes, channel: Bytes, channelData: Bytes?) -> Bytes {
        let text: Bytes = channelData.map { "\(socketID):\(channel):\($0)" } ?? "\(socketID):\(channel)"
        return "\(key):\(signature(of: text))"
    }

    /// Signs one socket in as a user.
    func authorization(socketID: Bytes, userData: Bytes) -> Bytes {
        "\(key):\(signature(of: "\(socketID)::user::\(userData)"))"
    }

    /// What the data of a `subscribe` or a `signin` must have as its `auth`. Texts count as they were sent.
    func authorization(socketID: Bytes, request: SocketRequest) -> Bytes {
        guard let channel = request.channel else {
            return authorization(socketID: socketID, userData: request.userData ?? Bytes())
        }
        return authorization(socketID: socketID, channel: channel, channelData: request.givenChannelData)
    }

    func authorizes(_ request: SocketRequest, socketID: Bytes) -> Bool {
        let given = request.auth ?? Bytes()
        if Crypto.matches(given, authorization(socketID: socketID, request: request)) { return true }
        // Libraries and servers differ on whether `channel_data` is signed where it is empty, or of no use.
        guard let channel = request.channel, let data = request.channelData,
            data.isEmpty || ChannelKind(byPrefixOf: channel) != .presence
        else { return false }
        return Crypto.matches(
            given, authorization(socketID: socketID, channel: channel, channelData: data.isEmpty ? data : nil))
    }

    /// An application may have several keys, each with its own secret.
    func isOtherKey(_ claimed: Bytes?) -> Bool { claimed.map { !$0.isEmpty && $0 != key } ?? false }

    // MARK: The HTTP API

    /// What follows this application's part of the path, if it has that.
    func route(in path: Bytes) -> Bytes? {
        path.removing(prefix: "/apps/")?.split(at: "/").flatMap { $0.before == appID ? $0.after : nil }
    }

    /// The request's target with its signature added.
    func signedTarget(of request: HTTPRequest, at time: Interval) -> Bytes {
        let (path, escapedKey) = (request.path, escapedKey)
        var target = Bytes(capacity: request.target.count + 256)
        target.append(path)
        target.append("?")
        if path.count < request.target.count { request.query.write(to: &target) }
        target.append(atMost: 64 + escapedKey.count) { [isFirst = target.count == path.count + 1] output in
            output.write(isFirst ? "auth_key=" : "&auth_key=")
            output.write(escapedKey.span)
            output.write("&auth_timestamp=")
            output.write(decimal: time.wholeSeconds)
            output.write("&auth_version=1.0")
        }
        if !request.body.isEmpty {
            let digest = Crypto.md5(request.body)
            target.append("&body_md5=")
            target.append(hex: digest.span)
        }
        let signature = signature(
            request.method, path, query: SignedQuery.canonical(target.slice(path.count + 1..<target.count)))
        target.append("&auth_signature=")
        target.append(signature)
        return target
    }

    /// What is wrong with the request's signature, if anything. Without a `time`, its age does not count.
    func objection(to request: HTTPRequest, at time: Interval?) -> String? {
        let query = SignedQuery(request.queryText)
        guard query.key == key else { return "Unknown auth_key" }
        guard let stamp = query.timestamp?.unsigned(),
            abs(stamp - (time?.wholeSeconds ?? stamp)) <= Self.clockTolerance
        else { return "auth_timestamp is not within \(Self.clockTolerance) seconds of the server's clock" }
        guard request.body.isEmpty || query.bodyDigest == Crypto.md5(request.body).hex else {
            return "body_md5 does not match the body"
        }
        let due = signature(request.method, request.path, query: query.canonical)
        return Crypto.matches(query.signature ?? Bytes(), due) ? nil : "Invalid signature"
    }

    private func signature(_ method: Bytes, _ path: Bytes, query: Bytes) -> Bytes {
        signer.hexSignature { message in
            message.add(method)
            message.add("\n")
            message.add(path)
            message.add("\n")
            message.add(query)
        }
    }

    // MARK: Webhooks

    /// Nil for a request that is no webhook.
    func verifies(webhook request: HTTPRequest) -> Bool? {
        let headers = request.headers
        guard let claimed = request.webhookKey else { return nil }
        let given = headers["x-eventflit-signature"] ?? headers["x-pusher-signature"] ?? Bytes()
        return claimed == key && Crypto.matches(given, signature(of: request.body))
    }

    func signature(of text: Bytes) -> Bytes { signer.hexSignature { $0.add(text) } }
}

extension HTTPRequest {
    /// Nil for a request that is no webhook.
    var webhookKey: Bytes? { headers["x-eventflit-key"] ?? headers["x-pusher-key"] }
}
