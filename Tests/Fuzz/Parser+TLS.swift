import SquallCheck
import SquallCodecs
import SquallCore
import SquallModel

/// TLS's records and handshakes, what may stand before them, and key logs.
extension Parser {
    static let tls: Parser = Parser("tls") {
        TLSScript.seeds.map(\.encoded)
    } read: { input in
        let segments = TLSScript(input).segments
        let whole = PlainStreams(segments, cutInto: .max)
        // After a refused CONNECT, only the start of a segment is taken for a new request.
        if Bytes(segments.filter(\.fromClient).flatMap(\.bytes)).split(at: "CONNECT " as Bytes) == nil {
            precondition(PlainStreams(segments, cutInto: 7) == whole)
        }
        return whole == PlainStreams(client: TLSScript.request, server: TLSScript.response)
    }

    static let keyLog: Parser = Parser("keylog") {
        [TLSScript.keyLog]
    } read: { input in
        KeyLog().add(input).secrets > 0
    }
}

/// What `check` would be given of a connection.
private struct PlainStreams: Equatable {
    var client: Bytes = Bytes()
    var server: Bytes = Bytes()
    var blindSpot: UnjudgedReason?
}

extension PlainStreams {
    init(_ segments: [(fromClient: Bool, bytes: Bytes)], cutInto size: Int) {
        self.init()
        let keys = KeyLog()
        keys.add(TLSScript.keyLog)
        let unwrapper = Unwrapper(keys: keys)
        var news: [Unwrapper.News] = []
        do {
            for (fromClient, bytes) in segments {
                var rest = bytes
                while !rest.isEmpty {
                    try unwrapper.add(.data(rest.take(min(size, rest.count))), fromClient: fromClient, to: &news)
                }
            }
        } catch {
            blindSpot = error
        }
        for case .change(.data(let bytes), let fromClient) in news {
            if fromClient { client.append(bytes) } else { server.append(bytes) }
        }
    }
}

extension TLSScript {
    static let request: Bytes = "GET / HTTP/1.1\r\nHost: hub\r\n\r\n"
    static let response: Bytes = "HTTP/1.1 204 No Content\r\n\r\n"

    /// Each carries the request and the response.
    static var seeds: [TLSScript] {
        let proxied = [
            client(.raw, 0, "PROXY TCP4 192.0.2.1 192.0.2.2 1 2\r\nCONNECT hub:443 HTTP/1.1\r\n\r\n"),
            server(.raw, 0, "HTTP/1.1 407 No\r\nContent-Length: 0\r\n\r\n"),
            client(.raw, 0, "CONNECT [fd00::1]:443 HTTP/1.1\r\n\r\n"), server(.raw, 0, "HTTP/1.1 200 OK\r\n\r\n"),
        ]
        let scripts = suites.enumerated().flatMap { index, suite in
            let (old, new) = suite.numbers
            return [tls12(old), proxied + tls12(old), tls13(new, takesEarly: true), tls13(new, takesEarly: false)]
                .map { TLSScript(suiteIndex: index, steps: $0) }
        }
        // These have the sealed records themselves.
        return scripts
            + scripts.prefix(4).map { script in
                let steps = script.segments.map { Step(fromClient: $0, form: .raw, type: 0, content: $1) }
                return TLSScript(suiteIndex: script.suiteIndex, steps: steps)
            }
    }

    private static func tls12(_ suite: UInt16) -> [Step] {
        [
            client(.record, 22, clientHello(field(35, "ticket"))),
            server(.record, 22, "\(serverHello(suite, field(16, "\0\u{9}\u{8}http/1.1")))\(message(14))"),
            client(.record, 20, Bytes([1])), client(.master, 22, message(20)),
            server(.record, 22, message(4, "life\(vector("ticket"))")), server(.record, 20, Bytes([1])),
            server(.master, 22, message(20)), client(.master, 23, Bytes()), client(.master, 23, request),
            server(.master, 23, response),
            server(.master, 21, Bytes([1, 0])),
        ]
    }

    private static func tls13(_ suite: UInt16, takesEarly: Bool) -> [Step] {
        let start = [
            client(.record, 22, clientHello(field(42, Bytes()))), client(.early, 23, request),
            server(.record, 22, serverHello(suite, field(43, Bytes([3, 4])))), server(.record, 20, Bytes([1])),
            server(.handshake, 22, "\(message(8, vector(takesEarly ? field(42, Bytes()) : Bytes())))\(message(20))"),
        ]
        let finished = client(.handshake, 22, message(20))
        let middle =
            takesEarly ? [client(.early, 22, message(5)), finished] : [finished, client(.traffic, 23, request)]
        return start + middle + [
            server(.traffic, 22, message(24, Bytes([0]))), server(.updated, 23, response),
            client(.traffic, 21, Bytes([1, 0])),
        ]
    }

    private static func client(_ form: Form, _ type: UInt8, _ content: Bytes) -> Step {
        Step(fromClient: true, form: form, type: type, content: content)
    }

    private static func server(_ form: Form, _ type: UInt8, _ content: Bytes) -> Step {
        Step(fromClient: false, form: form, type: type, content: content)
    }

    private static func clientHello(_ extensions: Bytes) -> Bytes {
        message(1, "\u{3}\u{3}\(random)\0\(vector(Bytes([0x13, 1])))\u{1}\0\(vector(extensions))")
    }

    private static func serverHello(_ suite: UInt16, _ extensions: Bytes) -> Bytes {
        message(
            2, "\u{3}\u{3}\(random)\u{2}id\(Bytes([UInt8(suite >> 8), UInt8(suite & 255), 0]))\(vector(extensions))")
    }

    private static func message(_ type: UInt8, _ body: Bytes = Bytes()) -> Bytes { Bytes([type, 0] + vector(body)) }

    /// An extension.
    private static func field(_ type: UInt8, _ value: Bytes) -> Bytes { Bytes([0, type] + vector(value)) }

    private static func vector(_ content: Bytes) -> Bytes { Bytes([0, UInt8(content.count)] + content) }
}
