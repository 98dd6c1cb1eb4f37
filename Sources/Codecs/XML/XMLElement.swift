import SquallCore

/// An element of an XML document that holds data, so that the place of its text among its children means nothing.
package struct XMLElement: Equatable, Sendable {
    package struct Attribute: Equatable, Sendable {
        package let name: Bytes
        package let value: Bytes

        package init(_ name: Bytes, _ value: Bytes) { (self.name, self.value) = (name, value) }
    }

    package var name: Bytes
    package var attributes: [Attribute]
    package var text: Bytes
    package var children: [XMLElement]

    package init(_ name: Bytes, attributes: [Attribute] = [], text: Bytes = Bytes(), children: [XMLElement] = []) {
        (self.name, self.attributes, self.text, self.children) = (name, attributes, text, children)
    }

    /// Reads a whole document.
    package init(parsing document: Bytes) throws(XMLError) { self = try XMLReader(document).document() }

    package subscript(attribute name: Bytes) -> Bytes? { attributes.first { $0.name == name }?.value }

    /// The nearest thing to this text that can name an element.
    package static func name(for text: Bytes) -> Bytes {
        let name = Bytes(text.map { $0.isLetter || $0.isDigit || $0.isOne(of: "-.") ? $0 : UInt8(ascii: "_") })
        return name.first.map { $0.isLetter || $0 == "_" } == true ? name : "_\(name)"
    }

    /// As a whole document.
    package func encoded() -> Bytes {
        var output = Array(#"<?xml version="1.0" encoding="UTF-8"?>"#.utf8)
        write(to: &output)
        return Bytes(output)
    }

    private func write(to output: inout [UInt8]) {
        output.append("<\(name)" as Bytes)
        for attribute in attributes {
            output.append(" \(attribute.name)=\"\(attribute.value.escapedForXML)\"" as Bytes)
        }
        guard !text.isEmpty || !children.isEmpty else { return output.append(text: "/>") }
        output.append(">\(text.escapedForXML)" as Bytes)
        for child in children { child.write(to: &output) }
        output.append("</\(name)>" as Bytes)
    }
}

extension Bytes {
    /// Fit for an attribute or for content. What XML cannot hold at all becomes U+FFFD.
    package var escapedForXML: Bytes {
        let special = span.firstIndex(from: 0) {
            $0.outsideASCII(orBelow: 0x20) | $0.within("\"", "\"") | $0.within("&", "&") | $0.within("<", ">")
        }
        guard special < count else { return self }
        var output = [UInt8](capacity: count)
        for scalar in text.unicodeScalars {
            switch scalar {
            case "&": output.append(text: "&amp;")
            case "<": output.append(text: "&lt;")
            case ">": output.append(text: "&gt;")
            case "\"": output.append(text: "&quot;")
            case "\t", "\n", "\r": output.append(text: "&#\(scalar.value);")
            default: output.append(contentsOf: (scalar.isAllowedInXML ? scalar : "\u{fffd}").utf8)
            }
        }
        return Bytes(output)
    }
}

extension Unicode.Scalar {
    var isAllowedInXML: Bool { value >= 0x20 ? value != 0xfffe && value != 0xffff : ["\t", "\n", "\r"].contains(self) }
}
