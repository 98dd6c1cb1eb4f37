/// Linear least squares, for a handful of columns.
enum LeastSquares {
    /// The weights with which the columns add up to what is nearest to `target`. Nil if a column is a mix of others.
    static func weights(of columns: [[Double]], nearest target: [Double]) -> [Double]? {
        guard let first = columns.first else { return [] }
        // What lies along the first column is that column's to explain, so the others get what is left.
        let others = columns.dropFirst().map { $0.without(first) }
        guard first.length > 0, zip(others, columns.dropFirst()).allSatisfy({ $0.length > 1e-9 * $1.length }),
            let rest = weights(of: others, nearest: target.without(first))
        else { return nil }
        return [target.minus(Array(columns.dropFirst()), times: rest).dot(first) / first.dot(first)] + rest
    }

    /// The same with no weight below zero. There are so few columns that it can try leaving out each set of them.
    static func nonNegativeWeights(of columns: [[Double]], nearest target: [Double]) -> [Double] {
        var best = (weights: columns.map { _ in 0.0 }, distance: target.length)
        for mask in 1..<1 << columns.count {
            let kept = columns.indices.filter { mask >> $0 & 1 == 1 }
            guard let found = weights(of: kept.map { columns[$0] }, nearest: target), found.allSatisfy({ $0 >= 0 })
            else { continue }
            let all = columns.indices.map { column in kept.firstIndex(of: column).map { found[$0] } ?? 0 }
            let distance = target.minus(columns, times: all).length
            if distance < best.distance { best = (all, distance) }
        }
        return best.weights
    }

    /// The share of a column's length that no mix of the others has.
    static func independence(of column: [Double], from others: [[Double]]) -> Double {
        guard column.length > 0, let weights = weights(of: others, nearest: column) else { return 0 }
        return column.minus(others, times: weights).length / column.length
    }
}

extension [Double] {
    var length: Double { dot(self).squareRoot() }

    var rootMeanSquare: Double { isEmpty ? 0 : length / Double(count).squareRoot() }

    func minus(_ columns: [[Double]], times weights: [Double]) -> [Double] {
        indices.map { row in zip(columns, weights).reduce(self[row]) { $0 - $1.0[row] * $1.1 } }
    }

    fileprivate func dot(_ other: [Double]) -> Double { zip(self, other).reduce(0) { $0 + $1.0 * $1.1 } }

    /// The part of it at right angles to `other`.
    fileprivate func without(_ other: [Double]) -> [Double] { minus([other], times: [dot(other) / other.dot(other)]) }
}
