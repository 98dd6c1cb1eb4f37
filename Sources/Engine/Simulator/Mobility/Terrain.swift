import SquallCore
import SquallModel

/// Works out, from the straight motion of two nodes, when they can hear each other.
struct Terrain: ~Copyable {
    /// Two nodes, from a moment at which both are on their present legs. Times are seconds since then.
    struct Pair {
        let origins: (Point, Point)
        let velocities: (Point, Point)

        init(_ a: Leg, _ b: Leg, from start: Instant) {
            (origins, velocities) = ((a.point(at: start), b.point(at: start)), (a.velocity, b.velocity))
        }

        func points(at time: Double) -> (Point, Point) {
            (origins.0 + velocities.0 * time, origins.1 + velocities.1 * time)
        }

        /// The part of `times` in which they are no further apart than this.
        func span(within range: Double, during times: Range<Double>) -> Range<Double>? {
            let (gap, drift) = (origins.1 - origins.0, velocities.1 - velocities.0)
            // Nodes that keep just at the range must not flicker with rounding.
            let excess = gap.squaredLength - range * range * (1 + 1e-9)
            guard drift.squaredLength > 1e-18 else { return excess <= 0 ? times : nil }
            guard let (early, late) = Terrain.roots(drift.squaredLength, 2 * gap.dot(drift), excess) else { return nil }
            let (from, to) = (max(early, times.lowerBound), min(late, times.upperBound))
            return from < to ? from..<to : nil
        }
    }

    let longestRange: Double
    private let propagation: Propagation
    /// Each with what it multiplies the range by.
    private let walls: [(wall: Wall, stretch: Double)]
    private let wallBounds: AreaTree

    init(_ world: RadioEnvironment) {
        (propagation, longestRange) = (world.propagation, world.propagation.longestRange)
        walls = world.walls.map { ($0, $0.loss.isFinite ? world.propagation.stretch(gain: -$0.loss) : 0) }
        wallBounds = AreaTree(world.walls.map { Area($0.start, $0.end) })
    }

    /// That of one pair with no wall between them. `random` is the pair's own, so it always gives the same.
    func range(_ random: @autoclosure () -> RandomStream) -> Double {
        guard propagation.shadowing > 0 else { return propagation.range }
        var random = random()
        let deviations = max(-Propagation.shadowingLimit, min(Propagation.shadowingLimit, random.normal()))
        return propagation.range * propagation.stretch(gain: deviations * propagation.shadowing)
    }

    /// Above 1 if they are out of range. A signal grows no stronger within the first metre of the usual 30.
    func shareOfRange(from a: Point, to b: Point, range: Double) -> Double {
        let stretch = walls.isEmpty ? 1 : stretch(from: a, to: b, wallBounds.indices(overlapping: Area(a, b)))
        return max((b - a).length, min(1, range / 30)) / max(range * stretch, 1e-9)
    }

    /// Gives each stretch of `times` in which the pair is in range, in order.
    func forEachSpan(
        of pair: Pair, range: Double, during times: Range<Double>, _ body: (Range<Double>) -> Void
    ) {
        guard let open = pair.span(within: range, during: times) else { return }
        if walls.isEmpty { body(open) } else { spans(of: pair, range: range, amongWallsDuring: open).forEach(body) }
    }

    private func spans(of pair: Pair, range: Double, amongWallsDuring times: Range<Double>) -> [Range<Double>] {
        let (first, last) = (pair.points(at: times.lowerBound), pair.points(at: times.upperBound))
        let swept = Area(first.0, first.1).union(Area(last.0, last.1))
        let near = wallBounds.indices(overlapping: swept)
        let changes = near.flatMap { moments(of: pair, passing: walls[$0].wall) }.filter(times.contains)
        let cuts = [times.lowerBound] + changes.sorted() + [times.upperBound]

        var spans: [Range<Double>] = []
        for (from, to) in zip(cuts, cuts.dropFirst()) where from < to {
            let (a, b) = pair.points(at: (from + to) / 2)
            let stretch = stretch(from: a, to: b, near)
            guard stretch > 0, var span = pair.span(within: range * stretch, during: from..<to) else { continue }
            if spans.last?.upperBound == span.lowerBound { span = spans.removeLast().lowerBound..<span.upperBound }
            spans.append(span)
        }
        return spans
    }

    /// When the wall may come between them or cease to: as either crosses its line, or their line of sight its ends.
    private func moments(of pair: Pair, passing wall: Wall) -> [Double] {
        let (along, (a, b), (u, v)) = (wall.end - wall.start, pair.origins, pair.velocities)
        let crossings = [(a, u), (b, v)].map { -along.cross($0 - wall.start) / along.cross($1) }
        return crossings
            + [wall.start, wall.end].flatMap { tip -> [Double] in
                let (p, q) = (a - tip, b - tip)
                return Self.roots(u.cross(v), p.cross(v) + u.cross(q), p.cross(q)).map { [$0, $1] } ?? []
            }
    }

    private func stretch(from a: Point, to b: Point, _ indices: [Int]) -> Double {
        indices.reduce(1) { stretch, index in
            let (start, end) = (walls[index].wall.start, walls[index].wall.end)
            // A point on a line counts as to its right, so that a sight through a corner meets one of the two walls.
            let separatesNodes = ((end - start).cross(a - start) > 0) != ((end - start).cross(b - start) > 0)
            let separatesEnds = ((b - a).cross(start - a) > 0) != ((b - a).cross(end - a) > 0)
            return separatesNodes && separatesEnds ? stretch * walls[index].stretch : stretch
        }
    }

    /// Of ax² + bx + c, the lower first, in the form that loses no digits. With no `a`, one of them is infinite.
    private static func roots(_ a: Double, _ b: Double, _ c: Double) -> (Double, Double)? {
        let discriminant = b * b - 4 * a * c
        guard discriminant > 0 else { return nil }
        let q = -(b + Double(signOf: b, magnitudeOf: discriminant.squareRoot())) / 2
        return (min(q / a, c / q), max(q / a, c / q))
    }
}
