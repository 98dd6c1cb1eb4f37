import CPcap
import SquallCodecs
import SquallCore
import SquallModel

/// Follows a client's CONNECT requests to a proxy, until one is granted (RFC 9110, section 9.3.6).
final class ConnectHandshake {
    /// The start of a tunnel, with what each side has sent into it so far.
    struct Tunnel {
        let target: SocketAddress?
        let fromClient: Bytes
        let fromServer: Bytes
    }

    static var prefix: Bytes { "CONNECT " }
    /// Of a request, with what is sent ahead of its answer.
    private static var limit: Int { 1 << 20 }

    private var request: Bytes = Bytes()
    private var responses: HTTPDecoder<HTTPResponse> = HTTPDecoder()
    /// After a refusal, as with 407, the client may ask again. Whatever else is said then belongs to no tunnel.
    private var isRefused: Bool = false

    func add(_ bytes: Bytes, fromClient: Bool) throws(UnjudgedReason) -> Tunnel? {
        guard !fromClient else {
            try addToRequest(bytes)
            return nil
        }
        guard !isRefused else { return nil }
        responses.append(bytes)
        // An answer that grants the tunnel has no body, whatever its headers say.
        responses.answersHead = true
        let response: HTTPResponse?
        do { response = try responses.nextFinal() } catch { throw .unreadable }
        guard let response else { return nil }
        guard response.isSuccess, let (head, early) = request.split(at: "\r\n\r\n" as Bytes) else {
            isRefused = true
            request = Bytes()
            responses = HTTPDecoder()
            return nil
        }
        let authority = head.dropFirst(Self.prefix.count).prefix { $0 != " " }
        return Tunnel(
            target: SocketAddress(authority: Bytes(Array(authority))), fromClient: early,
            fromServer: responses.takeRemainder())
    }

    private func addToRequest(_ bytes: Bytes) throws(UnjudgedReason) {
        request.append(bytes)
        guard request.count <= Self.limit else { throw .unreadable }
        guard isRefused, request.count >= Self.prefix.count else { return }
        if request.starts(with: Self.prefix) { isRefused = false } else { request = Bytes() }
    }
}

extension SocketAddress {
    /// Of `host:port`. A name gets a made-up address, which serves only to tell it from other hosts.
    fileprivate init?(authority: Bytes) {
        guard let colon = authority.lastIndex(where: { $0 == ":" }),
            let port = authority.slice(colon + 1..<authority.count).unsigned().flatMap(UInt16.init(exactly:))
        else { return nil }
        let name = Bytes(authority.prefix(colon).filter { !$0.isOne(of: "[]") }).lowercased
        var address = [UInt8](zeros: 16)
        if inet_pton(AF_INET, name.text, &address) == 1 {
            self.init(host: HostAddress(ipv4: address.span, at: 0), port: port)
        } else if inet_pton(AF_INET6, name.text, &address) == 1 {
            self.init(host: HostAddress(ipv6: address.span, at: 0), port: port)
        } else {
            // No host has an address in 100::/64 (RFC 6666).
            self.init(host: HostAddress(high: 0x100 << 48, low: Fingerprint(name.span).value), port: port)
        }
    }
}
