import SquallCore
import SquallModel

/// One line of an ns-2 movement file.
struct NS2Command {
    private enum Action {
        case setX(Double)
        case setY(Double)
        case head(to: Point, speed: Double)
    }

    let node: Int
    /// Nil for a first position, which may stand anywhere in the file.
    private let time: Instant?
    private let action: Action

    /// Nil for a line that has no bearing on a flat world.
    init?(_ line: inout TraceFile.Line) throws(Diagnostic) {
        guard !line.fields.contains("$god_") else { return nil }
        if line.fields[0] == "$ns_" {
            _ = (try line.word("$ns_"), try line.read("the word 'at'") { $0 == "at" ? $0 : nil })
            time = try line.instant()
        } else {
            time = nil
        }
        node = try line.read("a node, such as $node_(0)") {
            $0.hasPrefix("$node_(") && $0.hasSuffix(")")
                ? Int($0.dropFirst(7).dropLast()).flatMap { $0 < 0 ? nil : $0 } : nil
        }
        if try line.read("set or setdest", { ["set": false, "setdest": true][$0] }) {
            let target = try line.point()
            action = .head(
                to: target, speed: try line.read("a speed") { Double(decimal: $0).flatMap { $0 < 0 ? nil : $0 } })
        } else {
            let (axis, value) = (
                try line.read("X_, Y_ or Z_") { ["X_", "Y_", "Z_"].firstIndex(of: $0) }, try line.coordinate()
            )
            guard axis < 2 else { return nil }
            action = axis == 0 ? .setX(value) : .setY(value)
        }
        try line.finish()
    }

    /// Each command ends a move that is not finished.
    static func track(_ commands: [NS2Command]) -> [Fix] {
        var track = [Fix(.zero, at: .start)]
        let (initial, timed) = (commands.filter { $0.time == nil }, commands.filter { $0.time != nil })
        for command in initial + timed.sorted(by: { $0.time ?? .start < $1.time ?? .start }) {
            let time = command.time ?? .start
            let here = halt(&track, at: time)
            switch command.action {
            case .setX(let x): track.append(Fix(Point(x, here.y), at: time))
            case .setY(let y): track.append(Fix(Point(here.x, y), at: time))
            case .head(let target, let speed):
                if speed > 0 { track.append(Fix(target, at: time + Interval(seconds: (target - here).length / speed))) }
            }
        }
        return track
    }

    /// Ends the track at this time, and returns where that is.
    private static func halt(_ track: inout [Fix], at time: Instant) -> Point {
        var point = track[track.count - 1].point
        if track[track.count - 1].time > time {
            let (goal, from) = (track.removeLast(), track[track.count - 1])
            point =
                from.point + (goal.point - from.point) * ((time - from.time).seconds / (goal.time - from.time).seconds)
        }
        track.append(Fix(point, at: time))
        return point
    }
}
