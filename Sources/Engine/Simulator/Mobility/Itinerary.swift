import SquallCore
import SquallModel

/// Makes up one node's way, a leg at a time. Nothing that happens in a run changes it.
struct Itinerary {
    private enum Source {
        case still
        case walk(Walk)
        case trace([Fix])
    }

    private let source: Source
    private var last: Fix
    /// The members of a party have equal streams for all that they share, and so need know nothing of each other.
    private var shared: RandomStream
    private var own: RandomStream
    private var waypoint: Point
    /// How many fixes it has given.
    private var progress: Int = 0

    /// `random` is the group's.
    init(_ movement: Movement, member: Int, random: RandomStream) {
        own = random.named("spread").numbered(member)
        switch movement {
        case .still(let placement):
            shared = random.numbered(member)
            (source, waypoint) = (.still, placement.point(of: member, using: &shared))
            last = Fix(waypoint, at: .start)
        case .walking(let placement, let walk):
            shared = random.numbered(member / walk.party)
            (source, waypoint) = (.walk(walk), placement.point(of: member / walk.party, using: &shared))
            last = Fix(waypoint + own.pointInDisc() * walk.spread, at: .start)
        case .traced(let tracks):
            (source, waypoint, shared) = (.trace(tracks[member]), .zero, random)
            last = Fix(tracks[member][0].point, at: .start)
        }
    }

    mutating func nextLeg() -> Leg {
        while let fix = nextFix() {
            defer { last = fix }
            if fix.time > last.time { return Leg(from: last, to: fix) }
        }
        return Leg(from: last, to: nil)
    }

    private mutating func nextFix() -> Fix? {
        defer { progress += 1 }
        switch source {
        case .still: return nil
        case .trace(let fixes): return progress < fixes.count ? fixes[progress] : nil
        case .walk(let walk):
            guard progress > 0 else { return Fix(last.point, at: walk.departure) }
            guard progress.isMultiple(of: 2) else { return stride(walk, number: progress / 2) }
            let pause = walk.pause.lowerBound + shared.interval(below: walk.pause.upperBound - walk.pause.lowerBound)
            return Fix(last.point, at: last.time + pause)
        }
    }

    private mutating func stride(_ walk: Walk, number: Int) -> Fix? {
        let from = waypoint
        switch walk.route {
        case .random(let area): waypoint = area.draw(using: &shared)
        case .listed(let points, let loops):
            guard loops || number < points.count else { return nil }
            waypoint = points[number % points.count]
        }
        let speed = walk.speed.lowerBound + shared.fraction() * (walk.speed.upperBound - walk.speed.lowerBound)
        // Waypoints that coincide must not stop time.
        let time = max(Interval(seconds: max((waypoint - from).length, walk.spread) / speed), .milliseconds(10))
        return Fix(waypoint + own.pointInDisc() * walk.spread, at: last.time + time)
    }
}
