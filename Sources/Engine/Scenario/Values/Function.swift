import SquallCore

/// What `$(...)` can call: the distributions of a workload, and the two bounds that cut their tails.
enum Function: String, CaseIterable {
    case uniform, exponential, normal, lognormal, pareto, zipf, min, max

    /// The result has the unit of the first argument. `chance` gives a fresh stream for each draw.
    func apply(to arguments: [Quantity], chance: () throws(ParseError) -> RandomStream) throws(ParseError) -> Quantity {
        guard arguments.count == (self == .exponential ? 1 : 2), let last = arguments.last,
            let second = hasShape ? last.converted(to: "") : last.converted(to: arguments[0].unit),
            allows(arguments[0], second)
        else {
            throw ParseError("\(rawValue)(\(arguments.map(\.text).joined(separator: ", "))) will not do; \(advice)")
        }
        let (first, unit) = (arguments[0].number, arguments[0].unit)
        var random = self == .min || self == .max ? RandomStream(seed: 0) : try chance()
        let number: Double =
            switch self {
            case .min: Swift.min(first, second)
            case .max: Swift.max(first, second)
            case .uniform where unit.isEmpty && first.isWhole && second.isWhole:
                first + (random.fraction() * (second - first + 1)).rounded(.down)
            case .uniform: first + random.fraction() * (second - first)
            case .exponential: -(1 - random.fraction()).logarithm * first
            case .normal: Swift.max(0, first + random.normal() * second)
            case .lognormal: first * (random.normal() * second).exponential
            case .pareto: first * (1 - random.fraction()).raised(to: -1 / second)
            case .zipf: Double(random.zipf(below: Int(first), exponent: second))
            }
        return Quantity(number, unit: unit)
    }

    /// Whether the second argument is a plain number, whatever the unit of the first.
    private var hasShape: Bool { [.lognormal, .pareto, .zipf].contains(self) }

    private func allows(_ first: Quantity, _ second: Double) -> Bool {
        switch self {
        case .min, .max: true
        case .uniform: first.number <= second
        case .exponential, .pareto: first.number > 0 && second > 0
        case .normal, .lognormal: first.number >= 0 && second >= 0
        case .zipf:
            first.unit.isEmpty && first.number.isWhole && (1...1e9).contains(first.number) && (0...20).contains(second)
        }
    }

    private var advice: String {
        switch self {
        case .min, .max: "give two values of one kind, such as \(rawValue)(200B, 1KiB)"
        case .uniform: "give the least and the most, such as uniform(100B, 2KiB)"
        case .exponential: "give a mean above zero, such as exponential(500B)"
        case .normal: "give the mean and the standard deviation, such as normal(1KiB, 200B)"
        case .lognormal: "give the median and the standard deviation of the logarithm, such as lognormal(300B, 0.8)"
        case .pareto: "give the least and a shape above zero, such as pareto(200B, 1.5)"
        case .zipf: "give a count from 1 to 1000000000 and an exponent from 0 to 20, such as zipf(1000, 1.1)"
        }
    }
}

extension Double {
    fileprivate var isWhole: Bool { self == rounded() }
}

extension Quantity {
    /// Its number in another unit of the same kind.
    fileprivate func converted(to other: String) -> Double? {
        guard unit.lowercased() != other.lowercased() else { return number }
        return [Dimension.size, .time, .bandwidth].lazy.compactMap { dimension in
            try? dimension.read(text) / dimension.read("1" + other)
        }.first
    }
}
