package enum Comparison: String, CaseIterable, Sendable {
    // The longer spellings come first, so that the first one to match a text is the right one.
    case equal = "=="
    case unequal = "!="
    case atMost = "<="
    case atLeast = ">="
    case below = "<"
    case above = ">"

    package func holds(_ left: Double, _ right: Double) -> Bool {
        switch self {
        case .equal: left == right
        case .unequal: left != right
        case .atMost: left <= right
        case .atLeast: left >= right
        case .below: left < right
        case .above: left > right
        }
    }
}

/// A comparison with a number, such as `>= 40`.
package struct Bound: Sendable {
    package let comparison: Comparison
    package let limit: Double

    package init(_ comparison: Comparison, _ limit: Double) {
        self.comparison = comparison
        self.limit = limit
    }

    package func admits(_ value: Double) -> Bool { comparison.holds(value, limit) }
}
