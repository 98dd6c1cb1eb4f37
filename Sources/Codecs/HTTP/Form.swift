import SquallCore

/// A query string, or a body of type `application/x-www-form-urlencoded`.
package struct Form: Sendable {
    package var fields: [(name: Bytes, value: Bytes)]

    package init(_ fields: KeyValuePairs<Bytes, Bytes>) { self.fields = fields.map { ($0, $1) } }

    package init(fields: [(name: Bytes, value: Bytes)]) { self.fields = fields }

    package init(parsing text: Bytes) {
        fields = []
        guard !text.isEmpty else { return }
        fields.reserveCapacity(8)
        let (span, isPlain) = (text.span, !text.mayHaveEscapes)
        func decoded(_ range: Range<Int>) -> Bytes {
            isPlain ? text.slice(range) : text.slice(range).percentDecoded(plusIsSpace: true)
        }
        var start = 0
        while start < span.count {
            let equals = span.firstIndex(from: start) { $0.equal(UInt8(ascii: "=")) | $0.equal(UInt8(ascii: "&")) }
            let end = span.firstIndex(from: equals) { $0.equal(UInt8(ascii: "&")) }
            if start < end { fields.append((decoded(start..<equals), decoded(min(equals + 1, end)..<end))) }
            start = end + 1
        }
    }

    /// One field of a query, without parsing the others unless a name is escaped or has no value.
    package static func value(of name: StaticString, in text: Bytes) -> Bytes? {
        let span = text.span
        var start = 0
        while start < span.count {
            let equals = span.firstIndex(from: start) {
                $0.within("%", "&") | $0.within("+", "+") | $0.within("=", "=")
            }
            guard equals < span.count, span[equals] == "=" else { return Form(parsing: text)[name] }
            if span.extracting(start..<equals).equals(name) {
                let plain = span.firstIndex(from: equals) { $0.within("%", "&") | $0.within("+", "+") }
                if plain == span.count || span[plain] == "&" { return text.slice(equals + 1..<plain) }
                let end = span.firstIndex(from: plain) { $0.equal(UInt8(ascii: "&")) }
                return text.slice(equals + 1..<end).percentDecoded(plusIsSpace: true)
            }
            start = span.firstIndex(from: equals) { $0.equal(UInt8(ascii: "&")) } &+ 1
        }
        return nil
    }

    package subscript(name: StaticString) -> Bytes? {
        fields.withUnsafeBufferPointer { fields in
            for index in fields.indices where fields[index].name.count == name.utf8CodeUnitCount {
                if fields[index].name == Bytes(stringLiteral: name) { return fields[index].value }
            }
            return nil
        }
    }

    /// A query as signatures cover it: unescaped, its names in lower case and in order, and without the `omitted` one.
    ///
    /// `show` is given each field as ``init(parsing:)`` reads it. It may get the first few twice.
    package static func canonical(
        _ text: Bytes, omitting omitted: StaticString, show: (_ name: Span<UInt8>, _ value: Bytes) -> Void = { _, _ in }
    ) -> Bytes {
        let end = endOfCanonicalPart(of: text.span, before: omitted) { show(text.span.extracting($0), text.slice($1)) }
        if let end { return text.slice(0..<end) }
        let given = Form(parsing: text).fields
        for (name, value) in given { show(name.span, value) }
        let fields = given.map { (name: $0.name.lowercased, value: $0.value) }
        var output = Bytes(capacity: text.count)
        Form(fields: fields.filter { !$0.name.span.equals(omitted) }.sorted { $0.name < $1.name })
            .write(to: &output, escaping: false)
        return output
    }

    /// SDKs write the query so already, with the signature last. Nil for any other.
    private static func endOfCanonicalPart(
        of text: Span<UInt8>, before omitted: StaticString, show: (_ name: Range<Int>, _ value: Range<Int>) -> Void
    ) -> Int? {
        var (start, previous) = (0, 0..<0)
        while true {
            let equals = text.firstIndex(from: start) {
                !($0.within("a", "z") | $0.within("0", "9") | $0.within("_", "_"))
            }
            guard equals < text.count, text[equals] == "=" else { return nil }
            let end = text.firstIndex(from: equals) { $0.within("%", "&") | $0.within("+", "+") }
            guard end == text.count || text[end] == "&" else { return nil }
            show(start..<equals, equals + 1..<end)
            if text.extracting(start..<equals).equals(omitted) { return end == text.count ? max(start - 1, 0) : nil }
            guard text.extracting(previous).precedes(text.extracting(start..<equals)) else { return nil }
            guard end < text.count else { return end }
            (previous, start) = (start..<equals, end + 1)
        }
    }

    package func encoded() -> Bytes {
        var output = Bytes(capacity: 32 * fields.count)
        write(to: &output)
        return output
    }

    package func write(to output: inout Bytes, escaping: Bool = true) {
        for (index, (name, value)) in fields.enumerated() {
            let (name, value) = escaping ? (name.percentEncoded, value.percentEncoded) : (name, value)
            output.append(atMost: name.count + value.count + 2) {
                if index > 0 { $0.write("&") }
                $0.write(name.span)
                $0.write("=")
                $0.write(value.span)
            }
        }
    }
}

extension Bytes {
    /// With all but the unreserved characters of RFC 3986 escaped, so that it is safe anywhere in a URL.
    package var percentEncoded: Bytes {
        escaping {
            !($0.within("a", "z") | $0.within("A", "Z") | $0.within("0", "9") | $0.within("-", ".")
                | $0.within("_", "_") | $0.within("~", "~"))
        }
    }

    /// With just those bytes escaped that cannot stand in a request's target.
    package var escapedAsTarget: Bytes {
        escaping { !$0.within("!", "~") }
    }

    private func escaping(_ marks: (Lanes) -> Lanes.Marks) -> Bytes {
        let text = span
        let plain = text.firstIndex(from: 0, where: marks)
        guard plain < count else { return self }
        return Bytes(capacity: plain + 3 * (count - plain)) { output in
            var index = output.write(text, from: 0, until: marks)
            while index < text.count {
                output.write("%")
                output.write(Self.upperCaseHexDigit(text[index] >> 4))
                output.write(Self.upperCaseHexDigit(text[index] & 15))
                index = output.write(text, from: index + 1, until: marks)
            }
        }
    }

    private static func upperCaseHexDigit(_ value: UInt8) -> UInt8 { value + (value < 10 ? 0x30 : 0x37) }

    fileprivate var mayHaveEscapes: Bool {
        span.firstIndex(from: 0) { $0.equal(UInt8(ascii: "%")) | $0.equal(UInt8(ascii: "+")) } < count
    }

    /// A percent sign that starts no escape stands for itself, as in browsers.
    package func percentDecoded(plusIsSpace: Bool = false) -> Bytes {
        guard mayHaveEscapes else { return self }
        let text = span
        return Bytes(capacity: count) { output in
            var index = 0
            while true {
                index = output.write(text, from: index) { $0.equal(UInt8(ascii: "%")) | $0.equal(UInt8(ascii: "+")) }
                guard index < text.count else { return }
                if text[index] == "%", index + 2 < text.count, let high = text[index + 1].hexDigitValue,
                    let low = text[index + 2].hexDigitValue
                {
                    output.write(UInt8(high) << 4 | UInt8(low))
                    index += 3
                } else {
                    output.write(plusIsSpace && text[index] == "+" ? 0x20 : text[index])
                    index += 1
                }
            }
        }
    }
}
