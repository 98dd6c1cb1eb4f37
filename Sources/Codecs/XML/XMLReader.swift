import SquallCore

package struct XMLError: Error, Equatable, CustomStringConvertible {
    package let reason: String
    package let offset: Int

    package var description: String { "\(reason) at byte \(offset)" }
}

/// Reads XML 1.0 in UTF-8. It refuses a document type, and with it every entity that could expand.
struct XMLReader {
    private static var depthLimit: Int { 120 }
    private static let entities: [Bytes: Unicode.Scalar] = [
        "amp": "&", "lt": "<", "gt": ">", "quot": "\"", "apos": "'",
    ]

    private let length: Int
    private var rest: Bytes

    init(_ input: Bytes) { (length, rest) = (input.count, input) }

    mutating func document() throws(XMLError) -> XMLElement {
        guard case let text = rest.text, Bytes(text) == rest, text.unicodeScalars.allSatisfy(\.isAllowedInXML) else {
            throw failure("a document with bytes that are no XML characters")
        }
        _ = skip("\u{feff}")
        repeat { skipSpace() } while try skipRemark()
        guard !skip("<!DOCTYPE") else { throw failure("a document type") }
        let root = try element(depth: 0)
        repeat { skipSpace() } while try skipRemark()
        guard rest.isEmpty else { throw failure("something after the root element") }
        return root
    }

    private mutating func element(depth: Int) throws(XMLError) -> XMLElement {
        guard depth < Self.depthLimit else { throw failure("nesting deeper than \(Self.depthLimit)") }
        try expect("<")
        var element = XMLElement(try name())
        var names: Set<Bytes> = []
        while skipSpace(), rest.first?.startsXMLName == true {
            let attribute = try attribute()
            guard names.insert(attribute.name).inserted else { throw failure("a repeated attribute") }
            element.attributes.append(attribute)
        }
        guard !skip("/>") else { return element }
        try expect(">")
        while !skip("</") {
            if skip("<![CDATA[") {
                element.text.append(try take(through: "]]>"))
            } else if rest.first != UInt8(ascii: "<") {
                guard let end = rest.span.firstIndex(of: UInt8(ascii: "<")) else { throw failure("an open element") }
                element.text.append(try unescaped(rest.take(end)))
            } else if try !skipRemark() {
                element.children.append(try self.element(depth: depth + 1))
            }
        }
        guard try name() == element.name else { throw failure("the wrong end for <\(element.name)>") }
        skipSpace()
        try expect(">")
        if !element.children.isEmpty { element.text = element.text.trimmed }
        return element
    }

    private mutating func attribute() throws(XMLError) -> XMLElement.Attribute {
        let name = try name()
        skipSpace()
        try expect("=")
        skipSpace()
        guard rest.first?.isOne(of: "\"'") == true else { throw failure("an attribute without quotes") }
        let value = try take(through: rest.take(1))
        guard !value.contains(UInt8(ascii: "<")) else { throw failure("'<' in an attribute") }
        return XMLElement.Attribute(name, try unescaped(value))
    }

    private mutating func name() throws(XMLError) -> Bytes {
        guard rest.first?.startsXMLName == true else { throw failure("no name") }
        return rest.take(rest.firstIndex { !$0.isInXMLName } ?? rest.count)
    }

    private func unescaped(_ text: Bytes) throws(XMLError) -> Bytes {
        var (result, text) = (Bytes(), text)
        while let (before, after) = text.split(at: "&") {
            guard let (name, next) = after.split(at: ";"), let scalar = Self.scalar(named: name) else {
                throw failure("an unknown entity")
            }
            result.append("\(before)\(String(scalar))")
            text = next
        }
        result.append(text)
        return result
    }

    private static func scalar(named name: Bytes) -> Unicode.Scalar? {
        guard name.span.starts(with: "#") else { return entities[name] }
        let isHex = name.span.starts(with: "#x")
        let number = name.slice((isHex ? 2 : 1)..<name.count).unsigned(radix: isHex ? 16 : 10)
        return number.flatMap(UInt32.init(exactly:)).flatMap(Unicode.Scalar.init).flatMap {
            $0.isAllowedInXML ? $0 : nil
        }
    }

    // MARK: Moving on

    /// A comment or a processing instruction.
    private mutating func skipRemark() throws(XMLError) -> Bool {
        guard let end: Bytes = skip("<!--") ? "-->" : skip("<?") ? "?>" : nil else { return false }
        _ = try take(through: end)
        return true
    }

    @discardableResult private mutating func skipSpace() -> Bool {
        !rest.take(rest.firstIndex { !$0.isOne(of: " \t\r\n") } ?? rest.count).isEmpty
    }

    private mutating func skip(_ text: StaticString) -> Bool {
        guard rest.span.starts(with: text) else { return false }
        rest.skip(text.utf8CodeUnitCount)
        return true
    }

    private mutating func expect(_ text: StaticString) throws(XMLError) {
        guard skip(text) else { throw failure("no '\(text)'") }
    }

    /// Returns what stands before the end.
    private mutating func take(through end: Bytes) throws(XMLError) -> Bytes {
        guard let (before, after) = rest.split(at: end) else { throw failure("no '\(end)'") }
        rest = after
        return before
    }

    private func failure(_ reason: String) -> XMLError { XMLError(reason: reason, offset: length - rest.count) }
}
