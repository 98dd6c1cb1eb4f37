import SquallCodecs
import SquallCore

/// An ``Envelope`` that is yet to be written. Its fields mean the same.
struct OutgoingEnvelope: Equatable {
    /// What is written in the handle's position.
    enum HandleSpelling {
        case own
        /// Its own without the quotes, as a faulty router writes it.
        case bare
        /// This number's digits, which spares a call a copy of its envelope.
        case number(Int)
    }

    var type: MessageType
    var subject: Bytes = Bytes()
    var rsub: Bytes = Bytes()
    var handle: Bytes = Bytes()
    var target: Bytes = Bytes()
    var payload: Bytes = Bytes()
    var source: Bytes = Bytes()
    var sourceInfo: Bytes = Bytes()
    var sequence: Bytes = Bytes()
    var time: Int = 0
    var latency: Int?
    var isLast: Bool = false
    var isTracked: Bool = false
    var hasPayload: Bool = true

    var summary: MessageSummary { type.summary(subject: subject, target: target) }

    /// The Socket.IO packet, which the payload follows in a frame of its own.
    func text(handle spelling: HandleSpelling = .own) -> Bytes {
        let texts =
            subject.count + rsub.count + handle.count + target.count + source.count + sourceInfo.count + sequence.count
        // An escape may take six bytes for one.
        return Bytes(capacity: 216 + 6 * texts) { output in
            if hasPayload { output.write(#"451-["db""#) } else { output.write(#"42["db""#) }
            output.add(type.number)
            output.add(subject)
            output.add(rsub)
            switch spelling {
            case .own: output.add(handle)
            case .bare: output.add(handle.unsigned())
            case .number(let number): output.add(quoted: number)
            }
            output.write(",")
            if hasPayload { output.write(Envelope.placeholder) } else { output.write("null") }
            output.add(target)
            if isLast {
                output.write(",true")
            } else {
                output.write(type == .rpcResponse || type == .cfResponse ? ",false" : ",null")
            }
            if isTracked { output.write(",true,null") } else { output.write(",null,null") }
            if time == 0, latency == nil {
                output.write(",null,null,0")
            } else {
                output.add(time == 0 ? nil : time)
                output.add(latency)
                output.write(",0")
            }
            output.add(source)
            guard !sourceInfo.isEmpty || !sequence.isEmpty else { return output.write(",null,null,null]") }
            output.add(sourceInfo)
            output.write(",null")
            output.add(sequence)
            output.write("]")
        }
    }
}

extension OutgoingEnvelope {
    init(_ subject: SystemSubject, payload: Bytes = Bytes(), time: Int = 0) {
        self.init(type: .system, subject: subject.rawValue, payload: payload, time: time)
    }

    /// As its sender had it.
    init(_ read: Envelope) {
        self.init(
            type: read.type, subject: read.subject, rsub: read.rsub, handle: read.handle, target: read.target,
            payload: read.payload, source: read.source, sourceInfo: read.sourceInfo, sequence: read.sequence,
            time: read.time, latency: read.latency, isLast: read.isLast, isTracked: read.isTracked,
            hasPayload: read.hasPayload)
    }
}

/// Further arguments.
extension ByteWriter {
    fileprivate mutating func add(_ text: borrowing Bytes) {
        if text.isEmpty { write(",null") } else { add(quoted: text) }
    }

    private mutating func add(quoted text: borrowing Bytes) {
        write(",\"")
        // Most are a few letters or digits, which are quicker to test one by one.
        let isPlain = text.count < 16 && text.allSatisfy { $0 &- 0x23 < 0x5c && $0 != "\\" }
        if !isPlain, let escaped = text.escapedForJSON { write(escaped.span) } else { write(text.span) }
        write("\"")
    }

    fileprivate mutating func add(quoted number: Int) {
        write(",\"")
        write(decimal: number)
        write("\"")
    }

    fileprivate mutating func add(_ number: Int?) {
        guard let number else { return write(",null") }
        write(",")
        write(decimal: number)
    }
}
