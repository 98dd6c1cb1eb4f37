/// The effects of a turn in their order, kept as columns, so that a broadcast is one payload and a row of streams.
@usableFromInline package struct EffectQueue: ~Copyable {
    @usableFromInline package enum Kind: UInt8 {
        /// The stream is to carry the next of the payloads.
        case send
        /// It is to carry the same bytes as the send before.
        case sendCopy
        /// It is the next of the events, or of the others.
        case emit, other
    }

    @usableFromInline package struct Head {
        @usableFromInline package let kind: Kind
        /// That of a send.
        @usableFromInline package let stream: StreamID

        @inlinable init(_ kind: Kind, stream: StreamID = StreamID(number: 0, generation: 0)) {
            self.kind = kind
            self.stream = stream
        }
    }

    @usableFromInline package var heads: Queue<Head> = Queue()
    @usableFromInline package var payloads: PayloadQueue = PayloadQueue()
    @usableFromInline package var events: Queue<Event> = Queue()
    package var others: Queue<Effect> = Queue()

    package var count: Int { heads.count }
    package var isEmpty: Bool { heads.isEmpty }

    mutating func append(send bytes: borrowing Bytes, on stream: StreamID) {
        heads.append(Head(payloads.appendOrRepeat(bytes) ? .sendCopy : .send, stream: stream))
    }

    @inlinable mutating func append(emit event: consuming Event) {
        heads.append(Head(.emit))
        events.append(event)
    }

    /// Any effect may come this way. The two above are quicker.
    package mutating func append(_ effect: consuming Effect) {
        heads.append(Head(.other))
        others.append(effect)
    }

    package mutating func removeFirst() -> Effect {
        let head = heads.removeFirst()
        if head.kind == .send { payloads.advance() }
        return switch head.kind {
        case .send, .sendCopy: .send(head.stream, payloads.current)
        case .emit: .emit(events.removeFirst())
        case .other: others.removeFirst()
        }
    }
}
