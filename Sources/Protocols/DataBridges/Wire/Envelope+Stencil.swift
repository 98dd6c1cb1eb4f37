import SquallCore

extension Envelope.Fields {
    /// Reads in one pass what is spelt as the libraries spell most messages: with a payload, in ASCII, and with no
    /// spaces, escapes or signs. It accepts only valid JSON, and nil says only that the spelling is another.
    init?(usuallySpelt text: Span<UInt8>) {
        guard text.starts(with: #"["db""#), case (let number?, var index) = text.integer(at: 5),
            let type = MessageType(number: number)
        else { return nil }
        self.init(type: type, hasPayload: true)
        (subject, index) = text.string(at: index)
        (rsub, index) = text.string(at: index)
        (handle, index) = text.string(at: index)
        guard text.extracting(index..<text.count).starts(with: #",{"_placeholder":true,"num":0}"#) else { return nil }
        (target, index) = text.string(at: index &+ 30)
        (isLast, index) = text.flag(at: index)
        // A call or a response has none of the next five.
        if text.extracting(index..<text.count).starts(with: ",null,null,null,null,0") {
            index &+= 22
        } else {
            index = readTracking(in: text, at: index)
        }
        (source, index) = text.string(at: index)
        guard !text.extracting(index..<text.count).equals(",null,null,null]") else { return }
        (sourceInfo, index) = text.string(at: index)
        (sequence, index) = text.string(at: text.integer(at: index).end)
        guard text.extracting(index..<text.count).equals("]") else { return nil }
    }

    /// From `rtrack` to `globmatch`. Returns where those end.
    private mutating func readTracking(in text: Span<UInt8>, at start: Int) -> Int {
        let tracking = text.flag(at: start)
        let sent = text.integer(at: text.string(at: tracking.end).end)
        let delay = text.integer(at: sent.end)
        isTracked = tracking.value
        time = sent.value ?? 0
        latency = delay.value
        return text.integer(at: delay.end).end
    }
}

/// Each of these reads a comma and an argument, or null. One that fails ends at the end of the text, where all fail.
extension Span<UInt8> {
    fileprivate func string(at index: Int) -> (content: Range<UInt32>, end: Int) {
        guard !hasNull(at: index) else { return (0..<0, index &+ 5) }
        let start = index &+ 2
        guard start < count, self[index] == ",", self[index &+ 1] == "\"" else { return (0..<0, count) }
        let end = firstIndex(from: start) {
            $0.outsideASCII(orBelow: 0x20) | $0.equal(UInt8(ascii: "\"")) | $0.equal(UInt8(ascii: "\\"))
        }
        guard end < count, self[end] == "\"" else { return (0..<0, count) }
        return (UInt32(truncatingIfNeeded: start)..<UInt32(truncatingIfNeeded: end), end &+ 1)
    }

    fileprivate func integer(at index: Int) -> (value: Int?, end: Int) {
        let start = index &+ 1
        guard start < count, self[index] == "," else { return (nil, count) }
        var (end, value) = (start, 0)
        while end < count, self[end].isDigit { (end, value) = (end &+ 1, value &* 10 &+ Int(self[end] &- 0x30)) }
        guard end > start else { return (nil, hasNull(at: index) ? index &+ 5 : count) }
        return end &- start <= 18 && (self[start] != "0" || end == start &+ 1) ? (value, end) : (nil, count)
    }

    fileprivate func flag(at index: Int) -> (value: Bool, end: Int) {
        guard !hasNull(at: index) else { return (false, index &+ 5) }
        let rest = extracting(index..<count)
        return rest.starts(with: ",true")
            ? (true, index &+ 5) : (false, rest.starts(with: ",false") ? index &+ 6 : count)
    }

    /// It compares the word that ends with them, since three bytes come before any argument but need not follow it.
    private func hasNull(at index: Int) -> Bool {
        let commaAndNull: UInt64 = 0x6c_6c75_6e2c
        return index <= count &- 5 && word(at: index &- 3) >> 24 == commaAndNull
    }
}
