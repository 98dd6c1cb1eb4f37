import SquallCore

/// A place on the ground, or a step across it, in metres.
@usableFromInline package struct Point: Hashable, Sendable {
    @usableFromInline package var x: Double
    @usableFromInline package var y: Double

    @inlinable package init(_ x: Double, _ y: Double) { (self.x, self.y) = (x, y) }

    @inlinable package static var zero: Point { Point(0, 0) }

    @inlinable package var squaredLength: Double { dot(self) }
    @inlinable package var length: Double { squaredLength.squareRoot() }

    @inlinable package func dot(_ other: Point) -> Double { x * other.x + y * other.y }
    /// Positive if the other points to the left of this one.
    @inlinable package func cross(_ other: Point) -> Double { x * other.y - y * other.x }

    @inlinable package static func + (a: Point, b: Point) -> Point { Point(a.x + b.x, a.y + b.y) }
    @inlinable package static func - (a: Point, b: Point) -> Point { Point(a.x - b.x, a.y - b.y) }
    @inlinable package static func * (a: Point, factor: Double) -> Point { Point(a.x * factor, a.y * factor) }
}

/// A rectangle.
package struct Area: Hashable, Sendable {
    package let low: Point
    package let high: Point

    package init(_ corner: Point, _ opposite: Point) {
        low = Point(min(corner.x, opposite.x), min(corner.y, opposite.y))
        high = Point(max(corner.x, opposite.x), max(corner.y, opposite.y))
    }

    package var size: Point { high - low }

    package func draw(using random: inout RandomStream) -> Point {
        low + Point(size.x * random.fraction(), size.y * random.fraction())
    }

    package func union(_ other: Area) -> Area {
        Area(Area(low, other.low).low, Area(high, other.high).high)
    }

    package func overlaps(_ other: Area) -> Bool {
        low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y
    }
}

extension RandomStream {
    /// Uniform within a radius of one, but never the centre.
    package mutating func pointInDisc() -> Point {
        let (x, y) = pairInDisc()
        return Point(x, y)
    }
}
