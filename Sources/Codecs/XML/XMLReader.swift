import CExpat
import SquallCore

/// Reads XML 1.0 in UTF-8 through expat. It refuses a document type, and with it every entity that could expand.
final class XMLReader {
    private static var depthLimit: Int { 120 }

    private let parser: XML_Parser
    private let input: Bytes
    /// The elements that have begun and not ended, the outermost first.
    private var open: [XMLElement] = []
    private var root: XMLElement?
    /// Why this reader stopped expat, if it did.
    private var refusal: XMLError?

    init(_ input: Bytes) {
        guard let parser = XML_ParserCreate("UTF-8") else { fatalError("there is no memory for an XML parser") }
        self.parser = parser
        self.input = input
        XML_SetUserData(parser, Unmanaged.passUnretained(self).toOpaque())
        XML_SetStartElementHandler(parser) { XMLReader.behind($0).begin(XMLElement(name: $1, attributes: $2)) }
        XML_SetEndElementHandler(parser) { reader, _ in XMLReader.behind(reader).end() }
        XML_SetCharacterDataHandler(parser) { XMLReader.behind($0).add(text: Bytes($1, count: Int($2))) }
        XML_SetStartDoctypeDeclHandler(parser) { reader, _, _, _, _ in
            XMLReader.behind(reader).refuse("a document type")
        }
    }

    deinit { XML_ParserFree(parser) }

    func document() throws(XMLError) -> XMLElement {
        // Expat would take some of these for UTF-16, whatever encoding it is told.
        guard case let text = input.text, Bytes(text) == input, text.unicodeScalars.allSatisfy(\.isAllowedInXML) else {
            throw XMLError(reason: "a document with bytes that are no XML characters", offset: 0)
        }
        let status = XML_Parse(parser, text, Int32(clamping: input.count), 1)
        guard status == XML_STATUS_OK, let root else { throw refusal ?? flaw }
        return root
    }

    // MARK: What expat reports

    private static func behind(_ userData: UnsafeMutableRawPointer!) -> XMLReader {
        Unmanaged.fromOpaque(userData).takeUnretainedValue()
    }

    private func begin(_ element: XMLElement) {
        if open.count == Self.depthLimit { refuse("nesting deeper than \(Self.depthLimit)") }
        open.append(element)
    }

    private func add(text: Bytes) { open[open.count - 1].text.append(text) }

    private func end() {
        var element = open.removeLast()
        if !element.children.isEmpty { element.text = element.text.trimmed }
        if open.isEmpty { root = element } else { open[open.count - 1].children.append(element) }
    }

    // MARK: Errors

    private var offset: Int { max(XML_GetCurrentByteIndex(parser), 0) }

    private func refuse(_ reason: String) {
        refusal = XMLError(reason: reason, offset: offset)
        XML_StopParser(parser, 0)
    }

    /// Why expat stopped by itself.
    private var flaw: XMLError {
        let markSize = input.starts(with: "\u{feff}".utf8) ? 3 : 0
        let start = (markSize..<input.count).first { !input[$0].isOne(of: " \t\r\n") } ?? input.count
        guard start < input.count, input[start] == "<" else { return XMLError(reason: "no '<'", offset: start) }
        return XMLError(reason: reason(for: XML_GetErrorCode(parser)), offset: offset)
    }

    private func reason(for code: XML_Error) -> String {
        if root != nil { return "something after the root element" }
        return switch code {
        case XML_ERROR_NO_ELEMENTS: open.isEmpty ? "no '<'" : "an open element"
        case XML_ERROR_TAG_MISMATCH: "the wrong end for <\(open.last?.name ?? "")>"
        case XML_ERROR_DUPLICATE_ATTRIBUTE: "a repeated attribute"
        case XML_ERROR_UNDEFINED_ENTITY, XML_ERROR_BAD_CHAR_REF: "an unknown entity"
        case XML_ERROR_UNCLOSED_CDATA_SECTION: "no ']]>'"
        case XML_ERROR_UNCLOSED_TOKEN: "an unfinished tag, comment or entity"
        case XML_ERROR_INVALID_TOKEN:
            "an unexpected \(input.slice(offset..<input.count).text.unicodeScalars.first.map(Self.quoted) ?? "end")"
        default: String(cString: XML_ErrorString(code))
        }
    }

    private static func quoted(_ scalar: Unicode.Scalar) -> String { "'\(scalar.escaped(asASCII: false))'" }
}

extension XMLElement {
    /// Expat lists each attribute's name and then its value, and ends the list with nil.
    fileprivate init(name: UnsafePointer<CChar>!, attributes list: UnsafeMutablePointer<UnsafePointer<CChar>?>!) {
        self.init(Bytes(String(cString: name)))
        var pair: UnsafeMutablePointer<UnsafePointer<CChar>?> = list
        while let name = pair[0], let value = pair[1] {
            attributes.append(Attribute(Bytes(String(cString: name)), Bytes(String(cString: value))))
            pair += 2
        }
    }
}

extension Bytes {
    fileprivate init(_ start: UnsafePointer<CChar>?, count: Int) {
        self.init(Array(UnsafeRawBufferPointer(start: start, count: count)))
    }
}
