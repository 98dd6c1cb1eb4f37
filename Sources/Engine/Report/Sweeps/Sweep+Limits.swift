import SquallCore
import SquallModel

extension Sweep {
    /// What a search found in one combination of the other axes. It speaks only of the values that were tried.
    package struct Limit: Sendable {
        package let coordinates: [Grid.Coordinate]
        let order: Order
        /// In the order of the grid, and never empty.
        package let tried: ArraySlice<Point>

        /// The first stretch of values that passed. There is another only if a resumed run changed a verdict.
        package var holding: ArraySlice<Point> { tried.drop { !$0.passed }.prefix(while: \.passed) }

        var firstPassing: Grid.Coordinate? { holding.first?.searched }
        package var lastPassing: Grid.Coordinate? { holding.last?.searched }
        package var firstFailing: Grid.Coordinate? { tried.first { !$0.passed }?.searched }
        var lastFailing: Grid.Coordinate? { tried.last { !$0.passed }?.searched }

        /// The failing values on either side of those that hold.
        package var failingBefore: Grid.Coordinate? {
            holding.isEmpty ? nil : tried[..<holding.startIndex].last?.searched
        }
        var failingAfter: Grid.Coordinate? { tried[holding.endIndex...].first?.searched }

        package var account: String {
            let ends = [tried.first, tried.last].compactMap { $0?.searched }
            guard tried.count > 1 else {
                return "\(firstPassing == nil ? "fails" : "holds") at \(ends[0]), the only value tried"
            }
            let extent = "\(tried.count) values from \(ends[0].value) to \(ends[1].value)"
            guard let firstPassing, let lastPassing else { return "no \(ends[0].name) that was tried holds: \(extent)" }
            let finding =
                switch (failingBefore, failingAfter) {
                case (nil, nil): "holds \(order.upTo) \(lastPassing), the last value"
                case (nil, let after?): "holds \(order.upTo) \(lastPassing), and fails at \(after.value)"
                case (let before?, nil): "holds from \(firstPassing) \(order.onwards), and fails at \(before.value)"
                case (let before?, let after?):
                    "holds from \(firstPassing) to \(lastPassing.value), and fails at \(before.value) and \(after.value)"
                }
            return "\(finding); tried \(extent)"
        }
    }

    /// How the searched values follow one another.
    enum Order: String, Sendable {
        case rising, falling
        /// Words, or numbers in no order.
        case listed

        fileprivate init(_ searches: [ArraySlice<Point>]) {
            let steps = searches.flatMap { zip($0, $0.dropFirst()) }.map { earlier, later -> Order in
                guard let from = earlier.searched?.magnitude, let to = later.searched?.magnitude, from.unit == to.unit
                else { return .listed }
                return from.number < to.number ? .rising : .falling
            }
            self = Set(steps).count == 1 ? steps[0] : .listed
        }

        var upTo: String { self == .rising ? "up to" : self == .falling ? "down to" : "as far as" }
        var onwards: String { self == .rising ? "upwards" : self == .falling ? "downwards" : "onwards" }
    }

    /// Empty unless it is a search.
    package var limits: [Limit] {
        guard isSearch else { return [] }
        var searches: [ArraySlice<Point>] = []
        var rest = points[...]
        while let first = rest.first {
            let search = rest.prefix { $0.coordinates.dropLast() == first.coordinates.dropLast() }
            searches.append(search)
            rest = rest.dropFirst(search.count)
        }
        let order = Order(searches)
        return searches.map { Limit(coordinates: $0[$0.startIndex].coordinates.dropLast(), order: order, tried: $0) }
    }

    /// One for where the values stop holding, and one for where they begin to, if earlier ones fail.
    var limitTables: [TextTable] {
        let (limits, axis) = (limits, axes.last ?? "")
        func table(_ caption: String, _ edge: String, _ ends: (Limit) -> [Grid.Coordinate?]?) -> TextTable {
            TextTable(
                caption: caption, heading: axes.dropLast() + ["holds \(edge) \(axis)", "fails at \(axis)"],
                rows: limits.compactMap { limit in
                    ends(limit).map { limit.coordinates.map(\.value) + $0.map { $0?.value ?? "no value tried" } }
                })
        }
        return [
            table("Limits, after values that fail", "from") { limit in
                limit.failingBefore.map { [limit.firstPassing, $0] }
            },
            table("Limits", limits.first?.order.upTo ?? "") { limit in
                guard limit.failingBefore == nil || limit.failingAfter != nil else { return nil }
                return [limit.lastPassing, limit.failingAfter ?? limit.firstFailing]
            },
        ]
    }
}

extension Sweep.Point {
    /// Its value on the axis that is searched.
    fileprivate var searched: Grid.Coordinate? { coordinates.last }
}
