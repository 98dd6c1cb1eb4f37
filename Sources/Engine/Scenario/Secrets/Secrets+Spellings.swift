import SquallCodecs
import SquallCore
import SquallModel

extension Secrets {
    /// The ways in which a value may stand in a scenario's line or on the wire.
    package static func spellings(of text: String) -> [Bytes] {
        let value = Bytes(text)
        // The token of `Bearer TOKEN` or of `session=TOKEN; a=b` also travels alone.
        let words = text.split { $0.isWhitespace || $0 == ";" }.map { Bytes(String($0)) }
        let parts = words.flatMap { [$0, $0.split(at: "=")?.after ?? $0] }.filter(SecretValues.isDistinctive)
        let inYAML = [YAMLNode.escaped(text), text.replacing("'", with: "''")].map { Bytes($0) }
        let digits = Bytes(words.flatMap(\.self))
        let isHex = digits.count >= 8 && digits.allSatisfy { $0.hexDigitValue != nil }
        return inYAML + ([value] + parts + (isHex ? [digits.lowercased] : [])).distinct.flatMap(encodings)
    }

    private static func encodings(of value: Bytes) -> [Bytes] {
        let inJSON = value.escapedForJSON ?? value
        let escaped = [
            value, inJSON, inJSON.escapedForJSON ?? inJSON, Bytes(inJSON.text.replacing("/", with: "\\/")),
            value.percentEncoded, inJSON.percentEncoded, Bytes(value.percentEncoded.text.replacing("%20", with: "+")),
            value.escapedAsTarget, value.escapedForXML,
        ]
        // The digits of a short one would be found where it is not.
        guard value.count >= 6 else { return escaped }
        let base64 = (0..<3).map { base64Digits(of: value, after: $0) }
        let inURL = base64.map { Bytes($0.text.replacing("+", with: "-").replacing("/", with: "_")) }
        return escaped + [value.hex, Bytes(value.hex.text.uppercased()), Crypto.base64(value)] + base64 + inURL
    }

    /// The digits that depend on the value alone, where it follows so many bytes of a longer text.
    private static func base64Digits(of value: Bytes, after offset: Int) -> Bytes {
        let whole = Crypto.base64(Bytes([UInt8](zeros: offset) + value))
        return whole.slice((offset * 8 + 5) / 6..<(offset + value.count) * 8 / 6)
    }
}
