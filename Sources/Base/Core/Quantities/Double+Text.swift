extension Double {
    /// Plain decimal notation with no trailing zeros: `1.5`, `200`.
    package func text(decimals: Int) -> String {
        let scale = (0..<decimals).reduce(1) { power, _ in power * 10 }
        guard let whole = Int(exactly: magnitude.rounded(.down)) else { return description }
        let fraction = Int(((magnitude - Double(whole)) * Double(scale)).rounded())
        var digits = String(scale + fraction % scale).dropFirst()
        while digits.last == "0" { digits.removeLast() }
        let sign = self < 0 && (whole > 0 || fraction > 0) ? "-" : ""
        return sign + String(whole + fraction / scale) + (digits.isEmpty ? "" : "." + digits)
    }

    /// Reads decimal notation only. `Double.init` would also take `nan`, `inf` and hexadecimal.
    package init?(decimal text: some StringProtocol) {
        guard text.allSatisfy("0123456789.+-eE".contains), let value = Double(text), value.isFinite else { return nil }
        self = value
    }
}
