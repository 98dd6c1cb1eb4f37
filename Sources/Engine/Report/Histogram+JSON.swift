import SquallCodecs
import SquallCore
import SquallModel

/// Times are whole nanoseconds here, so that a histogram comes back as it was.
extension Histogram {
    /// Nil for anything but what ``json`` gives.
    package init?(_ json: JSON) {
        guard let starts = json["from_ns"].all(\.integer), let counts = json["counts"].all(\.integer),
            starts.count == counts.count,
            case .number(let digits)? = json["sum_ns"], let sum = Int128(digits), let endless = json["endless"]?.integer
        else { return nil }
        self.init(
            buckets: zip(starts, counts).map { Bucket(start: Interval(nanoseconds: $0), count: $1) }, sum: sum,
            shortest: Interval(nanoseconds: json["min_ns"]?.integer ?? -1),
            longest: Interval(nanoseconds: json["max_ns"]?.integer ?? -1), endless: endless)
        guard count == json["count"]?.integer else { return nil }
    }

    package var json: JSON {
        let buckets = buckets
        return [
            "count": JSON(count), "endless": JSON(endless), "sum_ns": JSON(sum),
            "min_ns": count == 0 ? .null : JSON(shortest.nanoseconds),
            "max_ns": count == 0 ? .null : JSON(longest.nanoseconds),
            "from_ns": .array(buckets.map { JSON($0.start.nanoseconds) }),
            "counts": .array(buckets.map { JSON($0.count) }),
        ]
    }
}

extension [Metric.Distribution: Histogram] {
    /// Nil for anything but what ``json`` gives.
    package init?(_ json: JSON) {
        self.init()
        for name in Metric.Distribution.allCases {
            guard let member = json[named: Bytes(name.rawValue)] else { continue }
            guard let histogram = Histogram(member) else { return nil }
            self[name] = histogram
        }
    }

    /// Each under its name, as `histograms` in report.json.
    package var json: JSON {
        .object(
            Metric.Distribution.allCases.compactMap { name in
                self[name].map { JSON.Member(Bytes(name.rawValue), $0.json) }
            })
    }
}
