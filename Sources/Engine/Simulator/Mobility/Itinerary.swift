import SquallCore
import SquallModel

/// Makes up one node's way, a leg at a time. Nothing that happens in a run changes it.
struct Itinerary {
    private enum Source {
        case still
        case walk(Walk)
        case trace([Fix])
    }

    /// When the node is in the world.
    private(set) var presence: Range<Instant> = .start ..< .never
    private let source: Source
    private var last: Fix
    /// The members of a party have equal streams for all that they share, and so need know nothing of each other.
    private var shared: RandomStream
    private var own: RandomStream
    private var waypoint: Point
    /// How many fixes it has given.
    private var progress: Int = 0
    /// The points of a map that it has yet to pass before its next pause, the last one first.
    private var way: [Int] = []
    /// The point of the map at which that way ends.
    private var goal: Int = 0
    private var speed: Double = 0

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
            if case .roads(let map) = walk.route {
                goal = map.index(nearest: waypoint)
                waypoint = map.points[goal]
            }
            last = Fix(waypoint + own.pointInDisc() * walk.spread, at: .start)
        case .traced(let tracks, let kind):
            let fixes = tracks[member]
            (source, waypoint, shared) = (.trace(fixes), .zero, random)
            last = Fix(fixes[0].point, at: .start)
            if kind == .whileListed { presence = fixes[0].time..<fixes[fixes.count - 1].time }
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
        if case .walk(let walk) = source, case .roads(let map) = walk.route, let next = way.popLast() {
            return stride(to: map.points[next], on: walk)
        }
        defer { progress += 1 }
        switch source {
        case .still: return nil
        case .trace(let fixes): return progress < fixes.count ? fixes[progress] : nil
        case .walk(let walk):
            guard progress > 0 else { return Fix(last.point, at: walk.departure) }
            guard progress.isMultiple(of: 2) else { return setOut(on: walk, number: progress / 2) }
            let pause = walk.pause.lowerBound + shared.interval(below: walk.pause.upperBound - walk.pause.lowerBound)
            return Fix(last.point, at: last.time + pause)
        }
    }

    private mutating func setOut(on walk: Walk, number: Int) -> Fix? {
        let next: Point
        switch walk.route {
        case .random(let area): next = area.draw(using: &shared)
        case .listed(let points, let loops):
            guard loops || number < points.count else { return nil }
            next = points[number % points.count]
        case .roads(let map):
            let start = exchange(&goal, with: shared.integer(below: map.points.count))
            way = map.way(from: start, to: goal)
            next = way.popLast().map { map.points[$0] } ?? waypoint
        }
        speed = walk.speed.lowerBound + shared.fraction() * (walk.speed.upperBound - walk.speed.lowerBound)
        return stride(to: next, on: walk)
    }

    private mutating func stride(to next: Point, on walk: Walk) -> Fix {
        // Waypoints that coincide must not stop time.
        let time = max(Interval(seconds: max((next - waypoint).length, walk.spread) / speed), .milliseconds(10))
        waypoint = next
        return Fix(waypoint + own.pointInDisc() * walk.spread, at: last.time + time)
    }
}
