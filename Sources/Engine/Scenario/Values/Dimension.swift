import SquallCore

/// Why a text is not the value that was wanted, and what to write instead.
package struct ParseError: Error {
    package let message: String

    /// For the use of a name whose own error has been reported.
    static var alreadyReported: ParseError { ParseError("") }

    init(_ message: String) { self.message = message }
}

/// A number and whatever follows it.
struct Quantity {
    var number: Double
    var unit: String

    init(_ number: Double, unit: String) {
        self.number = number
        self.unit = unit
    }

    init?(_ text: some StringProtocol) {
        let text = String(text)
        guard let end = text.utf8.lastIndex(where: \.isDigit).map(text.utf8.index(after:)),
            let number = Double(decimal: text[..<end]) ?? Double(decimal: text[..<end].trimmed)
        else { return nil }
        self.init(number, unit: text[end...].filter { !$0.isSpace })
    }

    var text: String { number.text(decimals: 9) + unit }
}

/// A kind of quantity and the units that it is written in. Letter case does not matter.
struct Dimension {
    private let name: String
    /// The units shown in messages.
    let usual: [String]
    let factors: [String: Double]

    /// In seconds.
    static let time: Dimension = Dimension(name: "a time", usual: ["s", "ms", "m"], factors: seconds)
    /// In bytes.
    static let size: Dimension = Dimension(
        name: "a size", usual: ["B", "KiB", "MiB"],
        factors: ["b": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 0x1p10, "mib": 0x1p20, "gib": 0x1p30])
    /// In bits a second.
    static let bandwidth: Dimension = Dimension(
        name: "a bandwidth", usual: ["Mbit", "kbit", "Gbit"],
        factors: Dictionary(
            uniqueKeysWithValues: [("", 1), ("k", 1e3), ("m", 1e6), ("g", 1e9)].flatMap { prefix, factor in
                [(prefix + "bit", factor), (prefix + "bit/s", factor)]
            }))
    /// As a fraction of one.
    static let share: Dimension = Dimension(name: "a share", usual: ["%"], factors: ["%": 0.01])
    /// In times a second.
    static let rate: Dimension = Dimension(
        name: "a rate", usual: ["/s", "/m"],
        factors: Dictionary(uniqueKeysWithValues: seconds.map { ("/" + $0.key, 1 / $0.value) }))

    static let gain: Dimension = Dimension(name: "a gain or loss", usual: ["dB"], factors: ["db": 1])
    static let signal: Dimension = Dimension(name: "a signal's strength", usual: ["dBm"], factors: ["dbm": 1])
    /// In watts.
    static let power: Dimension = Dimension(name: "a power", usual: ["mW", "W"], factors: ["mw": 1e-3, "w": 1])
    /// In joules.
    static let energy: Dimension = Dimension(
        name: "an energy", usual: ["J", "mJ"], factors: ["mj": 1e-3, "j": 1, "kj": 1e3])

    private static let seconds: [String: Double] = [
        "ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400,
    ]

    func read(_ text: String) throws(ParseError) -> Double {
        guard let quantity = Quantity(text) else {
            throw ParseError("'\(text)' is not \(name); write one number and its unit, such as \(spellings(of: 1.5))")
        }
        guard let factor = factors[quantity.unit.lowercased()] else {
            if let bits = inBits(quantity) { throw ParseError("'\(text)' counts bytes; write \(bits.text)") }
            let fault = quantity.unit.isEmpty ? "needs a unit" : "has no unit of \(name)"
            throw ParseError("'\(text)' \(fault); write \(spellings(of: quantity.number))")
        }
        // Dividing keeps 7% equal to 0.07.
        return factor < 1 ? quantity.number / (1 / factor).rounded() : quantity.number * factor
    }

    /// A share from 0% to 100%.
    static func fraction(_ text: String) throws(ParseError) -> Double {
        if let number = Double(decimal: text), number > 0, number < 1 {
            throw ParseError("'\(text)' needs a unit; write \(text)% or \((number * 100).text(decimals: 9))%")
        }
        let value = try share.read(text)
        guard (0...1).contains(value) else { throw ParseError("'\(text)' is not between 0% and 100%") }
        return value
    }

    /// For a bandwidth such as `10MB/s`, whose number would be wrong with any of the right units.
    private func inBits(_ quantity: Quantity) -> Quantity? {
        guard let suffix = ["B/s", "Bps"].first(where: quantity.unit.hasSuffix) else { return nil }
        let unit = quantity.unit.dropLast(suffix.count) + "bit"
        return factors[unit.lowercased()] == nil ? nil : Quantity(quantity.number * 8, unit: String(unit))
    }

    private func spellings(of number: Double) -> String {
        let all = usual.map { Quantity(number, unit: $0).text }
        return all.count == 1 ? all[0] : all.dropLast().joined(separator: ", ") + " or " + all[all.count - 1]
    }
}

extension StringProtocol {
    var trimmed: String {
        var text = drop(while: \.isSpace)
        while text.last?.isSpace == true { text = text.dropLast() }
        return String(text)
    }
}
