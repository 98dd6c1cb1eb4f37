extension Double {
    /// Plain decimal notation with no trailing zeros: `1.5`, `200`.
    package func text(decimals: Int) -> String {
        let scale = (0..<decimals).reduce(1) { power, _ in power * 10 }
        guard let whole = Int(exactly: magnitude.rounded(.down)) else { return description }
        let fraction = Int(((magnitude - Double(whole)) * Double(scale)).rounded())
        // The leading 1 keeps the fraction's leading zeros.
        var digits = scale + fraction % scale
        while digits.isMultiple(of: 10) { digits /= 10 }
        var text = Bytes(capacity: 2 * ByteWriter.decimalLimit + 2)
        if self < 0 && (whole > 0 || fraction > 0) { text.append(UInt8(ascii: "-")) }
        text.append(decimal: whole + fraction / scale)
        if digits > 1 {
            let marked = Bytes(decimal: digits)
            text.append(UInt8(ascii: "."))
            text.append(marked.slice(1..<marked.count))
        }
        return text.text
    }

    /// Reads decimal notation only. `Double.init` would also take `nan`, `inf` and hexadecimal.
    package init?(decimal text: some StringProtocol) {
        guard case let text = String(text), text.utf8.allSatisfy({ $0.isDigit || $0.isOne(of: ".+-eE") }),
            let value = Double(text), value.isFinite
        else { return nil }
        self = value
    }
}
