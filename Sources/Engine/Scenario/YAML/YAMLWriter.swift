import SquallCodecs
import SquallCore

/// Writes a scenario in the usual style: a line for each top-level key, and for each item under one.
struct YAMLWriter {
    /// What to write in place of a scalar's text.
    let rewrite: (YAMLNode) -> String

    func document(_ root: YAMLNode) -> String {
        (root.entries ?? []).map { entry in
            let key = scalar(entry.key, isPlain: true)
            switch entry.value.content {
            case .mapping(let entries) where !entries.isEmpty:
                return "\(key):\n" + entries.map { "  \(inline($0))\n" }.joined()
            case .sequence(let elements) where !elements.isEmpty:
                return "\(key):\n" + elements.map { "  - \(inline($0, isInFlow: false))\n" }.joined()
            case .mapping, .sequence, .scalar:
                return "\(key): \(inline(entry.value, isInFlow: false))\n"
            }
        }.joined()
    }

    private func inline(_ entry: YAMLNode.Entry) -> String {
        "\(scalar(entry.key, isPlain: true)): \(inline(entry.value))"
    }

    private func inline(_ node: YAMLNode, isInFlow: Bool = true) -> String {
        switch node.content {
        case .scalar(_, let isPlain): node.isBlank ? "" : scalar(rewrite(node), isPlain: isPlain, isInFlow: isInFlow)
        case .sequence(let elements):
            "[" + elements.map { $0.isBlank ? "null" : inline($0) }.joined(separator: ", ") + "]"
        case .mapping(let entries): "{" + entries.map(inline).joined(separator: ", ") + "}"
        }
    }

    /// Quoted text stays quoted, since quotes keep `true` and `1` from being typed.
    private func scalar(_ text: String, isPlain: Bool, isInFlow: Bool = true) -> String {
        let startsSafely = text.first.map { $0.isLetter || $0.isNumber || "$/_".contains($0) } ?? false
        let isNegativeNumber = text.first == "-" && text.dropFirst().first?.isNumber == true
        let symbols = " $%()*+-./<=>_!'@;" + (isInFlow ? "" : ",")
        let isSafe = text.last != " " && text.allSatisfy { $0.isLetter || $0.isNumber || symbols.contains($0) }
        return isPlain && (startsSafely || isNegativeNumber) && isSafe ? text : quoted(text)
    }

    /// JSON's quoting, and escapes for what YAML forbids or takes for the end of a line.
    private func quoted(_ text: String) -> String {
        JSON(text).encoded().text.unicodeScalars.map { scalar in
            switch scalar.value {
            case 0x7f...0x9f, 0x2028, 0x2029, 0xfeff, 0xfffe, 0xffff:
                "\\u" + String(0x10000 + scalar.value, radix: 16).dropFirst()
            default: String(scalar)
            }
        }.joined()
    }
}
