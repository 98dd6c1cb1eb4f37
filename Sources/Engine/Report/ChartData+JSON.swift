import SquallCodecs
import SquallCore
import SquallModel

extension Series {
    var json: JSON {
        [
            "interval": JSON(interval.seconds), "levels": JSON(columns.map(\.metric).filter(\.isLevel).map(\.name)),
            "columns": columns.json,
        ]
    }
}

extension [Series.Column] {
    fileprivate var json: JSON { .object(map { JSON.Member(Bytes($0.metric.name), JSON(column: $0.values)) }) }
}

extension Breakdown {
    var json: JSON {
        [
            "parts": .array(parts.map { ["name": JSON($0.name), "columns": $0.columns.json] }),
            "omitted": JSON(omitted),
        ]
    }
}

extension FaultTimeline {
    /// A span that nothing ended has null for its end.
    var spansJSON: JSON {
        .array(
            spans.map { span in
                .array([span.lowerBound, span.upperBound].map { $0 == .never ? .null : JSON($0.sinceStart.seconds) })
            })
    }

    /// Nil if no client lost service.
    var recoveryJSON: JSON? {
        func value(_ statistic: Metric.Statistic) -> JSON? { recovery.value(of: statistic).map { JSON($0) } }
        guard !recovery.isEmpty else { return nil }
        return JSON(members: [
            "outages": JSON(recovery.count + recovery.endless), "unrecovered": JSON(recovery.endless),
            "p50": value(.p50), "p99": value(.p99), "max": value(.max),
        ])
    }
}

extension MeshMap {
    /// Pairs lie flat in their lists, which keeps each on one line.
    func json(in world: RadioEnvironment, among directory: NodeDirectory) -> JSON {
        func flat(_ points: [Point]) -> JSON {
            .array(points.flatMap { [$0.x, $0.y] }.map { .number($0.text(decimals: 1)) })
        }
        func numbers(_ values: [Int]) -> JSON { .array(values.map { JSON($0) }) }
        let frames = frames.map { frame -> JSON in
            [
                "t": JSON(frame.time.sinceStart.seconds), "places": flat(frame.places),
                "delivered": numbers(frame.delivered), "down": numbers(frame.down),
                "links": numbers(frame.links.flatMap { [$0, $1] }), "omitted_links": JSON(frame.omittedLinks),
            ]
        }
        return [
            "population": JSON(population), "nodes": JSON(nodes.map(directory.name)),
            "walls": flat(world.walls.flatMap { [$0.start, $0.end] }), "frames": .array(frames),
        ]
    }
}
