import SquallCore
import SquallModel

/// Takes off what stands before or round an application's bytes: a PROXY header, a CONNECT tunnel and TLS.
///
/// The client's first bytes tell which comes next, so they may be nested in any order.
package final class Unwrapper {
    package typealias News = ReassembledConnection.News

    private enum State {
        /// The client's bytes are too few to tell.
        case opening(Bytes)
        case connecting(ConnectHandshake)
        case encrypted(TLSSession, inner: Unwrapper)
        case plain
    }

    /// A proxy that is reached by TLS, with TLS in its tunnel, makes three.
    private static var depthLimit: Int { 6 }
    private static var http2Preface: Bytes { "PRI * HTTP/2.0" }

    private let keys: KeyLog
    /// How many tunnels and sessions of TLS lie round the bytes that it waits for.
    private var depth: Int
    private var state: State = .opening(Bytes())
    private var ownTarget: SocketAddress?

    package init(keys: KeyLog, depth: Int = 0) {
        self.keys = keys
        self.depth = depth
    }

    /// Where the innermost tunnel leads.
    package var target: SocketAddress? {
        if case .encrypted(_, let inner) = state { inner.target ?? ownTarget } else { ownTarget }
    }

    /// Whether it passes everything on as it is from now on.
    var isPlain: Bool { if case .plain = state { true } else { false } }

    func isMidRecord(ofClient isClient: Bool) -> Bool {
        guard case .encrypted(let session, let inner) = state else { return false }
        return session.isMidRecord(ofClient: isClient) || inner.isMidRecord(ofClient: isClient)
    }

    /// After an error, nothing more can be told of the connection.
    package func add(_ change: StreamChange, fromClient: Bool, to news: inout [News]) throws(UnjudgedReason) {
        switch (state, change) {
        case (.opening(var head), .data(let bytes)) where fromClient:
            head.append(bytes)
            try open(with: head, &news)
        case (.opening(let head), .data(let bytes)) where !bytes.isEmpty:
            // The server has spoken first.
            passOn(head, &news)
            news.append(.change(change, fromClient: fromClient))
        case (.connecting(let handshake), .data(let bytes)):
            guard let tunnel = try handshake.add(bytes, fromClient: fromClient) else { return }
            ownTarget = tunnel.target
            depth += 1
            try open(with: tunnel.fromClient, &news)
            try add(.data(tunnel.fromServer), fromClient: false, to: &news)
        case (.encrypted(let session, let inner), _):
            var decrypted: [News] = []
            // What came before a bad record still counts.
            let result = Result { () throws(UnjudgedReason) in
                try session.add(change, fromClient: fromClient, to: &decrypted)
            }
            for case .change(let change, let fromClient) in decrypted {
                try inner.add(change, fromClient: fromClient, to: &news)
            }
            try result.get()
        default:
            news.append(.change(change, fromClient: fromClient))
        }
    }

    private func open(with bytes: Bytes, _ news: inout [News]) throws(UnjudgedReason) {
        guard depth <= Self.depthLimit else { throw .unreadable }
        var head = bytes
        while let length = ProxyHeader.length(in: head) { head.skip(length) }
        if head.isTLS {
            guard !keys.isEmpty else { throw .tls }
            state = .encrypted(TLSSession(keys: keys), inner: Unwrapper(keys: keys, depth: depth + 1))
        } else if head.starts(with: ConnectHandshake.prefix) {
            state = .connecting(ConnectHandshake())
        } else if head.starts(with: Self.http2Preface) {
            throw .http2
        } else {
            let prefixes = ["\u{16}\u{3}", ConnectHandshake.prefix, Self.http2Preface]
            let isUndecided = prefixes.contains { $0.starts(with: head) } || ProxyHeader.hasBegun(in: head)
            if isUndecided { state = .opening(head) } else { passOn(head, &news) }
            return
        }
        try add(.data(head), fromClient: true, to: &news)
    }

    private func passOn(_ head: Bytes, _ news: inout [News]) {
        state = .plain
        news.append(.change(.data(head), fromClient: true))
    }
}

/// What a load balancer says first in the PROXY protocol, as text or in binary.
private enum ProxyHeader {
    private static var textPrefix: Bytes { "PROXY " }
    private static var binaryPrefix: Bytes { "\r\n\r\n\0\r\nQUIT\n" }
    private static var textLimit: Int { 107 }

    /// Nil unless all of one is there.
    static func length(in head: Bytes) -> Int? {
        if head.starts(with: textPrefix) { return head.prefix(textLimit).firstIndex(of: 0x0a).map { $0 + 1 } }
        guard head.count >= 16, head.starts(with: binaryPrefix) else { return nil }
        let length = 16 + head.span.number(at: 14, size: 2)
        return length <= head.count ? length : nil
    }

    /// Whether more bytes may complete one.
    static func hasBegun(in head: Bytes) -> Bool {
        func agrees(with prefix: Bytes) -> Bool { zip(head, prefix).allSatisfy(==) }
        return agrees(with: textPrefix) && head.count < textLimit || agrees(with: binaryPrefix)
    }
}
