import SquallCodecs
import SquallCore
import SquallModel

extension [StoryEntry] {
    /// It passes over anything but what ``json`` gives.
    package init(_ json: JSON?) {
        self = json.list.compactMap { entry in
            guard let kind = StoryEntry.Kind(rawValue: entry["kind"].words) else { return nil }
            let time = entry["t"]?.reading.map { Instant(Interval(seconds: $0)) }
            return StoryEntry(
                kind, entry["text"].words, at: time, on: entry["node"].words, to: entry["to"]?.text.text,
                frame: entry["frame"].words)
        }
    }

    /// As `sequence` in report.json.
    package var json: JSON {
        .array(
            map { entry in
                JSON(members: [
                    "kind": JSON(entry.kind.rawValue), "t": entry.time.map { JSON($0.sinceStart.seconds) },
                    "node": entry.node.isEmpty ? nil : JSON(entry.node), "to": entry.receiver.map { JSON($0) },
                    "text": JSON(entry.text), "frame": entry.frame.isEmpty ? nil : JSON(entry.frame),
                    "evidence": entry.isEvidence ? .bool(true) : nil,
                ])
            })
    }
}
