import SquallCodecs
import SquallCore
import SquallKit
import SquallModel
import SquallRunner
import SquallSimulator
import TestSupport

/// What the nodes of a run sent, as seeds.
struct Traffic: Sendable {
    struct Stream: Sendable {
        let source: String
        let destination: String
        var bytes: Bytes = Bytes()
    }

    private final class Listener: RunListener {
        let directory: NodeDirectory
        var traffic: Traffic = Traffic()
        private var places: [Flow: Int] = [:]

        init(_ directory: NodeDirectory) { self.directory = directory }

        func tap(_ taps: inout Taps) {}

        func add(_ record: Record, _ symbols: borrowing SymbolTable) {
            if case .transmission(_, let packet) = record.body { traffic.transmissions.append(packet) }
            guard case .stream(let flow, .data(let bytes)) = record.body else { return }
            if places[flow] == nil {
                places[flow] = traffic.streams.count
                traffic.streams.append(
                    Stream(
                        source: directory.name(of: flow.source.node),
                        destination: directory.name(of: flow.destination.node)))
            }
            if let place = places[flow] { traffic.streams[place].bytes.append(bytes) }
        }
    }

    /// Of the scenarios for exploring, which use most of each protocol.
    static let explored: [String: Traffic] = Dictionary(
        uniqueKeysWithValues: ((try? plans(in: "Explore")) ?? []).map {
            ($0.topology.groups[0].protocol.name, Traffic($0))
        })

    private(set) var streams: [Stream] = []
    private(set) var transmissions: [Bytes] = []

    private init() {}

    init(_ plan: Plan) {
        let listener = Listener(plan.topology.directory)
        _ = Run.outcome(of: plan, listeners: [listener]) { _ in }
        self = listener.traffic
    }

    static func of(_ name: String) -> Traffic { explored[name] ?? Traffic() }

    static var ofAll: Traffic {
        var all = Traffic()
        all.streams = explored.sorted { $0.key < $1.key }.flatMap(\.value.streams)
        return all
    }

    /// Each as it was sent.
    var requests: [Bytes] { streams.flatMap { Self.split($0.bytes, as: HTTPRequest.self).messages.map(\.sent) } }
    var responses: [Bytes] { streams.flatMap { Self.split($0.bytes, as: HTTPResponse.self).messages.map(\.sent) } }

    var bodies: [Bytes] {
        streams.flatMap {
            Self.split($0.bytes, as: HTTPRequest.self).messages.map(\.body)
                + Self.split($0.bytes, as: HTTPResponse.self).messages.map(\.body)
        }
    }

    /// What follows each WebSocket handshake.
    var frames: [Bytes] {
        streams.flatMap {
            [Self.split($0.bytes, as: HTTPRequest.self).rest, Self.split($0.bytes, as: HTTPResponse.self).rest]
        }
        .filter { !$0.isEmpty }
    }

    /// Of the WebSocket messages.
    var payloads: [Bytes] {
        frames.filter { $0.count > 1 }.flatMap { frames in
            var (decoder, payloads) = (WebSocketDecoder(expectsMask: frames[1] >= 0x80), [Bytes]())
            decoder.append(frames)
            while let message = try? decoder.next() {
                if case .text(let payload) = message { payloads.append(payload) }
                if case .binary(let payload) = message { payloads.append(payload) }
            }
            return payloads
        }
    }

    private static func split<Message: HTTPMessage>(_ stream: Bytes, as: Message.Type) -> (
        messages: [(sent: Bytes, body: Bytes)], rest: Bytes
    ) {
        var (decoder, messages) = (HTTPDecoder<Message>(), [(sent: Bytes, body: Bytes)]())
        decoder.append(stream)
        var start = 0
        while let message = try? decoder.next() {
            let end = stream.count - decoder.backlog.bytes
            messages.append((stream.slice(start..<end), message.body))
            start = end
            if message.headers["upgrade"] != nil { return (messages, decoder.takeRemainder()) }
        }
        return (messages, Bytes())
    }
}

extension [Bytes] {
    /// One of each length, cut short, since a run repeats itself and the fuzzer is faster on little.
    var sampled: [Bytes] {
        var lengths: Set<Int> = [0]
        let distinct = filter { lengths.insert($0.count).inserted }.map { $0.slice(0..<Swift.min($0.count, 4096)) }
        return Swift.stride(from: 0, to: distinct.count, by: distinct.count / 100 + 1).map { distinct[$0] }
    }
}
