import SquallCore

/// The header lines of a message, kept as they are on the wire.
public struct HTTPHeaders: Equatable, Sendable {
    package static let json: HTTPHeaders = HTTPHeaders(["Content-Type": "application/json"])

    /// Each line has a colon and ends in a line feed.
    private(set) var lines: Bytes
    private var index: FieldIndex = FieldIndex()

    /// None.
    public init() { lines = Bytes() }

    /// These names with their values, and then the rest.
    public init(_ fields: KeyValuePairs<Bytes, Bytes>, followedBy rest: HTTPHeaders...) {
        var lines = Bytes(capacity: (fields.count + rest.count) * 48)
        for (name, value) in fields {
            lines.append(atMost: name.count + value.count + 4) { $0.write(field: name.span, value.span) }
        }
        for headers in rest { lines.append(headers.lines) }
        self.lines = lines
    }

    /// A character that may not stand in a name is written as a dash.
    public mutating func add(_ name: Bytes, _ value: Bytes) {
        let name = name.isEmpty ? "-" : Bytes(name.map { $0.isAllowedInToken ? $0 : UInt8(ascii: "-") })
        lines.append(atMost: name.count + value.count + 4) { $0.write(field: name.span, value.span) }
    }

    init(checkedLines: Bytes, index: FieldIndex) {
        lines = checkedLines
        self.index = index
    }

    /// Line by line.
    public static func == (a: HTTPHeaders, b: HTTPHeaders) -> Bool { a.lines == b.lines }

    /// The value of the field with this lower-case name. Repeated fields are joined by commas.
    public subscript(name: StaticString) -> Bytes? {
        guard index.mayHave(nameLength: name.utf8CodeUnitCount, in: lines.count) else { return nil }
        var result: Bytes?
        forEachValue(of: name) { range in
            let value = lines.slice(range)
            result = result.map { "\($0), \(value)" } ?? value
        }
        return result
    }

    /// Gives where each of the field's values stands in the lines.
    @inline(__always) private func forEachValue(of name: StaticString, _ body: (Range<Int>) -> Void) {
        let span = lines.span
        @inline(__always) func look(at line: Range<Int>) {
            let colon = line.lowerBound + name.utf8CodeUnitCount
            guard colon < line.upperBound, span[colon] == ":",
                span.extracting(line.lowerBound..<colon).equalsIgnoringCase(name)
            else { return }
            body(span.trimming(colon + 1..<line.upperBound))
        }
        index.forEachLine(withNameLength: name.utf8CodeUnitCount, look)
        var start = index.end
        while start < span.count {
            let end = span.firstIndex(from: start) { $0.equal(0x0a) }
            look(at: start..<end)
            start = end + 1
        }
    }

    /// The type of the content in lower case, without its parameters.
    package var mediaType: Bytes? {
        self["content-type"].map { ($0.split(at: ";")?.before ?? $0).trimmed.lowercased }
    }

    /// A parameter of the field, as in `boundary="B"`, without its quotes.
    package func parameter(_ name: StaticString, of field: StaticString) -> Bytes? {
        let pairs = self[field]?.parts(separatedBy: ";").compactMap { $0.trimmed.split(at: "=") }
        guard let value = pairs?.first(where: { $0.before.span.equalsIgnoringCase(name) })?.after else { return nil }
        return value.count >= 2 && value[0] == "\"" ? value.slice(1..<value.count - 1) : value
    }

    /// Whether the field, read as a list, holds this lower-case token.
    package func field(_ name: StaticString, lists token: StaticString) -> Bool {
        guard index.mayHave(nameLength: name.utf8CodeUnitCount, in: lines.count) else { return false }
        var isListed = false
        forEachValue(of: name) { range in
            isListed =
                isListed || lines.span.extracting(range).equalsIgnoringCase(token)
                || lines.slice(range).items.contains { $0.span.equalsIgnoringCase(token) }
        }
        return isListed
    }
}

extension ByteWriter {
    /// A whole line. A control character is written as a space, so that no value can start a line of its own.
    mutating func write(field name: Span<UInt8>, _ value: Span<UInt8>) {
        write(name)
        write(": ")
        if value.isAllowedInField {
            write(value)
        } else {
            for index in value.indices { write(value[index].isAllowedInField ? value[index] : 0x20) }
        }
        write("\r\n")
    }
}

extension UInt8 {
    /// RFC 9110, section 5.6.2.
    var isAllowedInToken: Bool { isLetter || isDigit || isOne(of: "-!#$%&'*+.^_`|~") }
    var isAllowedInField: Bool { self >= 0x20 ? self != 0x7f : self == 0x09 }
}

extension Span<UInt8> {
    /// Where a run of usual header lines ends.
    @inline(never) func endOfPlainFields(from start: Int, upTo limit: Int, _ index: inout FieldIndex) -> Int {
        var start = start
        while true {
            let colon = firstIndex(from: start) {
                !($0.within("a", "z") | $0.within("A", "Z") | $0.within("0", "9") | $0.within("-", "-"))
            }
            guard colon > start, colon < count, self[colon] == ":" else { return start }
            let end = firstIndex(from: colon) { $0.outsideASCII(orBelow: 0x20) | $0.equal(0x7f) }
            guard end &+ 1 < Swift.min(count, limit), self[end] == "\r", self[end &+ 1] == "\n" else { return start }
            index.add(line: start..<end &+ 2, nameLength: colon &- start)
            start = end &+ 2
        }
    }

    /// Without spaces, tabs and line ends at either end.
    @inline(__always) fileprivate func trimming(_ range: Range<Int>) -> Range<Int> {
        func isBlank(_ byte: UInt8) -> Bool { byte == " " || byte == "\r" || byte == "\n" || byte == "\t" }
        var (start, end) = (range.lowerBound, range.upperBound)
        while start < end, isBlank(self[start]) { start += 1 }
        while start < end, isBlank(self[end - 1]) { end -= 1 }
        return start..<end
    }

    var isAllowedInField: Bool {
        // Nearly all values are plain ASCII, which is checked many bytes at a time.
        let unusual = firstIndex(from: 0) { $0.outsideASCII(orBelow: 0x20) | $0.equal(0x7f) }
        return (unusual..<count).allSatisfy { self[$0].isAllowedInField }
    }
}

extension Bytes {
    /// Without spaces, tabs and line ends at either end.
    package var trimmed: Bytes { slice(span.trimming(0..<count)) }

    /// Those of a field's value that is a list.
    var items: [Bytes] { parts(separatedBy: ",").map(\.trimmed) }

    /// What stands before and after the first separator.
    package func split(at separator: Unicode.Scalar) -> (before: Bytes, after: Bytes)? {
        guard let index = span.firstIndex(of: UInt8(ascii: separator)) else { return nil }
        return (slice(0..<index), slice(index + 1..<count))
    }

    package func parts(separatedBy separator: Unicode.Scalar) -> [Bytes] {
        var parts: [Bytes] = []
        parts.reserveCapacity(4)
        var rest = self
        while let (before, after) = rest.split(at: separator) {
            parts.append(before)
            rest = after
        }
        parts.append(rest)
        return parts
    }

    /// The number that these digits spell, with no sign or space. Fifteen digits at most, so it cannot overflow.
    package func unsigned(radix: Int = 10) -> Int? {
        guard (1...15).contains(count) else { return nil }
        let span = span
        var value = 0
        for index in span.indices {
            guard let digit = span[index].hexDigitValue, digit < radix else { return nil }
            value = value * radix + Int(digit)
        }
        return value
    }
}
