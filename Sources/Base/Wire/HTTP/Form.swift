import SquallCore

/// A query string, or a body of type `application/x-www-form-urlencoded`.
package struct Form: Sendable {
    package var fields: [(name: Bytes, value: Bytes)]

    package init(_ fields: KeyValuePairs<Bytes, Bytes>) { self.fields = fields.map { ($0, $1) } }

    package init(fields: [(name: Bytes, value: Bytes)]) { self.fields = fields }

    package init(parsing text: Bytes) {
        fields = text.parts(separatedBy: "&").filter { !$0.isEmpty }.map { field in
            let (name, value) = field.split(at: "=") ?? (field, Bytes())
            return (name.percentDecoded(plusIsSpace: true), value.percentDecoded(plusIsSpace: true))
        }
    }

    /// One field of a query, without parsing the others. Its name must not be escaped.
    static func value(of name: StaticString, in text: Bytes) -> Bytes? {
        let span = text.span
        var start = 0
        while start < span.count {
            let (end, equals) = (
                span.firstIndex(from: start) { $0.equal(UInt8(ascii: "&")) }, start + name.utf8CodeUnitCount
            )
            if equals < end, span[equals] == "=", span.extracting(start..<equals).equals(name) {
                return text.slice(equals + 1..<end).percentDecoded(plusIsSpace: true)
            }
            start = end + 1
        }
        return nil
    }

    package subscript(name: StaticString) -> Bytes? { fields.first { $0.name.span.equals(name) }?.value }

    /// Signatures are made over the fields without `escaping`.
    package func encoded(escaping: Bool = true) -> Bytes {
        var output = [UInt8](capacity: 64 * fields.count)
        for (name, value) in fields {
            let (name, value) = escaping ? (name.percentEncoded, value.percentEncoded) : (name, value)
            if !output.isEmpty { output.append(UInt8(ascii: "&")) }
            output.append(name)
            output.append(UInt8(ascii: "="))
            output.append(value)
        }
        return Bytes(output)
    }
}

extension Bytes {
    /// With all but the unreserved characters of RFC 3986 escaped, so that it is safe anywhere in a URL.
    package var percentEncoded: Bytes {
        func isUnreserved(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit || byte.isOne(of: "-._~") }
        guard !allSatisfy(isUnreserved) else { return self }
        return Bytes(flatMap { isUnreserved($0) ? [$0] : Array(("%" + [$0].hex.uppercased()).utf8) })
    }

    /// With just those bytes escaped that cannot stand in a request's target.
    package var escapedAsTarget: Bytes {
        Bytes(flatMap { (0x21..<0x7f).contains($0) ? [$0] : Array(Bytes([$0]).percentEncoded) })
    }

    /// A percent sign that starts no escape stands for itself, as in browsers.
    package func percentDecoded(plusIsSpace: Bool = false) -> Bytes {
        guard contains(where: { $0.isOne(of: "%+") }) else { return self }
        var output: [UInt8] = []
        var index = 0
        while index < count {
            if self[index] == "%", index + 2 < count, let byte = slice(index + 1..<index + 3).unsigned(radix: 16) {
                output.append(UInt8(byte))
                index += 3
            } else {
                output.append(plusIsSpace && self[index] == "+" ? 0x20 : self[index])
                index += 1
            }
        }
        return Bytes(output)
    }
}
