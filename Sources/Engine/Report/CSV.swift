import SquallCodecs
import SquallCore

/// Tables as RFC 4180 quotes them, with line feeds.
package enum CSV {
    /// A null is an empty cell.
    package static func encode(header: [String], rows: [[JSON]]) -> Bytes {
        var output = Bytes()
        for row in [header.map { JSON($0) }] + rows {
            output.append(Bytes(row.map(cell).joined(separator: ",") + "\n"))
        }
        return output
    }

    private static func cell(_ value: JSON) -> String {
        guard let bytes = value.string else { return value == .null ? "" : quoted(value.encoded()) }
        // A spreadsheet would run these as formulas, and takes a leading apostrophe to mean text.
        let isFormula = bytes.first { $0 != " " }?.isOne(of: "=+-@\t\r\n") == true
        return quoted(isFormula ? "'\(bytes)" : bytes)
    }

    /// Some locales split cells at a semicolon or a tab.
    private static func quoted(_ text: Bytes) -> String {
        guard text.contains(where: { $0.isOne(of: ",;\"\t\r\n") }) else { return text.text }
        return "\"" + Bytes(text.flatMap { $0 == "\"" ? [$0, $0] : [$0] }).text + "\""
    }
}
