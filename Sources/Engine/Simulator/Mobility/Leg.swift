import SquallCore
import SquallModel

/// A stretch of a node's way, at one velocity.
struct Leg {
    let start: Instant
    let end: Instant
    let origin: Point
    /// In metres a second.
    let velocity: Point

    /// With no `next`, it stays for ever.
    init(from fix: Fix, to next: Fix?) {
        (start, end, origin) = (fix.time, next?.time ?? .never, fix.point)
        velocity = next.map { ($0.point - fix.point) * (1 / ($0.time - fix.time).seconds) } ?? .zero
    }

    func point(at time: Instant) -> Point { origin + velocity * (time - start).seconds }
}
