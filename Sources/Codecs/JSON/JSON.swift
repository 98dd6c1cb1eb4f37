import SquallCore

/// A JSON value. Members keep their order and numbers their spelling, so output is the same on every run.
package enum JSON: Equatable, Sendable {
    package struct Member: Equatable, Sendable {
        package let key: Bytes
        package let value: JSON

        package init(_ key: Bytes, _ value: JSON) {
            self.key = key
            self.value = value
        }
    }

    case null
    case bool(Bool)
    case number(String)
    case string(Bytes)
    case array([JSON])
    case object([Member])

    /// Reads an input that is exactly one value.
    package init(parsing input: Bytes) throws(JSONError) {
        var decoder = JSONDecoder(limit: ByteCount(input.count))
        decoder.append(input)
        self = try decoder.only()
    }

    package init(_ text: String) { self = .string(Bytes(text)) }

    package init(_ texts: [String]) { self = .array(texts.map { JSON($0) }) }

    package init(_ number: some BinaryInteger) { self = .number(String(number)) }

    /// JSON has no infinity, so that becomes null.
    package init(_ number: Double) { self = number.isFinite ? .number(number.text(decimals: 9)) : .null }

    /// An object of the members that are not nil.
    package init(members: KeyValuePairs<Bytes, JSON?>) {
        var present: [Member] = []
        present.reserveCapacity(members.count)
        for case (let key, let value?) in members { present.append(Member(key, value)) }
        self = .object(present)
    }

    /// The last member with this key, as in JavaScript.
    package subscript(named key: Bytes) -> JSON? {
        guard case .object(let members) = self else { return nil }
        return members.withUnsafeBufferPointer { members in
            for index in members.indices.reversed() where members[index].key.count == key.count {
                if members[index].key == key { return members[index].value }
            }
            return nil
        }
    }

    package subscript(key: StaticString) -> JSON? { self[named: Bytes(stringLiteral: key)] }

    /// One step of a dotted path: an object's member, or an array's element by its number.
    package subscript(step step: Bytes) -> JSON? {
        guard let elements else { return self[named: step] }
        return step.unsigned().flatMap { $0 < elements.count ? elements[$0] : nil }
    }

    package var members: [Member]? { if case .object(let members) = self { members } else { nil } }
    package var elements: [JSON]? { if case .array(let elements) = self { elements } else { nil } }
    package var string: Bytes? { if case .string(let string) = self { string } else { nil } }
    package var integer: Int? { if case .number(let digits) = self { Int(digits) } else { nil } }

    /// A string's content, or the JSON text of anything else.
    package var text: Bytes { string ?? encoded() }
}

extension JSON: ExpressibleByDictionaryLiteral, ExpressibleByStringLiteral {
    package init(dictionaryLiteral members: (Bytes, JSON)...) { self = .object(members.map(Member.init)) }

    package init(stringLiteral text: StaticString) { self = .string(Bytes(stringLiteral: text)) }
}
