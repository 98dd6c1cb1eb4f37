import SquallCore
import SquallModel

extension Grid.Axis {
    /// Each of `items` is a value, or a range such as `10ms..50ms:10ms`.
    package init(_ name: String, spelt items: [String]) throws(ParseError) {
        var values: [String] = []
        for item in items {
            values += try Self.values(of: item.trimmed)
            guard values.count <= Limit.axisValues else {
                throw ParseError("'\(name)' has more than \(Limit.axisValues) values; list fewer")
            }
        }
        guard !values.isEmpty else { throw ParseError("'\(name)' has no values; list at least one") }
        guard !values.contains("") else { throw ParseError("one of the values of '\(name)' is empty; remove it") }
        var seen: Set<String> = []
        if let repeated = values.first(where: { !seen.insert($0).inserted }) {
            throw ParseError("'\(name)' has the value '\(repeated)' twice; remove one")
        }
        self.init(name: name, coordinates: values.map { .init(name: name, value: $0, magnitude: Magnitude(spelt: $0)) })
    }

    private static func values(of item: String) throws(ParseError) -> [String] {
        let dots = item.indices.first { item[$0...].hasPrefix("..") }
        guard let dots, let first = Quantity(item[..<dots]) else { return [item] }
        let rest = item[dots...].dropFirst(2).split(separator: ":", omittingEmptySubsequences: false).map(Quantity.init)
        guard rest.count <= 2, let last = rest[0], let step = rest.count == 2 ? rest[1] : Quantity(1, unit: first.unit),
            last.unit == first.unit, step.unit == first.unit, step.number > 0
        else { throw ParseError("'\(item)' is not a range; write FROM..TO:STEP in one unit, such as 10ms..50ms:10ms") }
        // The slack lets 0.1..0.3:0.1 reach its end.
        let steps = ((last.number - first.number).magnitude / step.number + 1e-9).rounded(.down)
        guard steps < Double(Limit.axisValues) else {
            throw ParseError(
                "'\(item)' has more than \(Limit.axisValues) values; give it a larger step, as in FROM..TO:STEP")
        }
        let stride = last.number < first.number ? -step.number : step.number
        return (0...Int(steps)).map { Quantity(first.number + Double($0) * stride, unit: first.unit).text }
    }
}

extension Magnitude {
    /// Nil for a word, such as `3g`.
    package init?(spelt text: String) {
        let dimensions: KeyValuePairs<String, Dimension> = [
            "time": .time, "size": .size, "share": .share, "energy": .energy, "bandwidth": .bandwidth, "rate": .rate,
            "gain": .gain, "signal": .signal, "power": .power,
        ]
        let readings = dimensions.compactMap { unit, dimension in
            (try? dimension.read(text)).map { Magnitude($0, unit: unit) }
        }
        guard let magnitude = Double(decimal: text).map({ Magnitude($0, unit: "count") }) ?? readings.first else {
            return nil
        }
        self = magnitude
    }
}
