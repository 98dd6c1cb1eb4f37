import SquallCodecs
import SquallCore
import SquallModel

extension CaptureFacts {
    var json: JSON {
        [
            "frames": JSON(frames), "connections": JSON(connections),
            "not_judged": .array(blindSpots.map { $0.json($0.kind.rawValue, "connections", $0.sentence) }),
            "skipped_connections": .array(
                skippedConnections.map { ["reason": JSON($0), "connections": JSON($1), "message": JSON($2)] }),
            "skipped_frames": .array(skippedFrames.map { $0.json($0.kind.name, "frames", $0.sentence) }),
            "clock_steps": .array(clockSteps.map { $0.json($0.kind.rawValue, "frames", $0.sentence) }),
            "damage": damage.map { JSON($0) } ?? .null,
        ]
    }
}

extension CaptureFacts.Tally {
    /// `unit` is the key of the count.
    fileprivate func json(_ reason: String, _ unit: Bytes, _ message: String) -> JSON {
        .object([
            JSON.Member("reason", JSON(reason)), JSON.Member(unit, JSON(count)), JSON.Member("frame", JSON(firstFrame)),
            JSON.Member("message", JSON(message)),
        ])
    }
}
