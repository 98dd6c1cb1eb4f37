import SquallCodecs
import SquallCore
import SquallModel

extension JSONReport {
    package static func document(_ sweep: Sweep, producer: String) -> StoredReport {
        document(["runs": .array([]), "sweep": sweep.json], producer: producer, model: sweep.model)
    }
}

/// The `sweep` of report.json. It holds every run's figures, so shards can be merged and results compared from it.
extension Sweep {
    /// Nil for anything but what ``JSONReport`` wrote.
    init?(_ json: JSON, model: ModelVersion) {
        guard let columns = json["metrics"].all(Column.init), let points = json["points"].all(Point.init) else {
            return nil
        }
        self.init(
            id: json["scenario"].words, name: json["name"].words, file: json["file"].words,
            command: json["command"].words, isSearch: json["search"]?.elements != nil, columns: columns,
            shown: json["shown"].texts, assumptions: json["assumptions"] ?? .null, outline: json["outline"])
        self.points = points
        self.model = model
        guard !isSearch || points.allSatisfy({ !$0.coordinates.isEmpty }) else { return nil }
    }

    fileprivate var json: JSON {
        let limits = limits.map { limit -> JSON in
            [
                "at": .array(limit.coordinates.map(\.json)), "last_passing": limit.lastPassing?.json ?? .null,
                "first_failing": limit.firstFailing?.json ?? .null, "first_passing": limit.firstPassing?.json ?? .null,
                "last_failing": limit.lastFailing?.json ?? .null, "fails_before": limit.failingBefore?.json ?? .null,
                "fails_after": limit.failingAfter?.json ?? .null, "order": JSON(limit.order.rawValue),
                "tried": JSON(limit.tried.count),
            ]
        }
        return [
            "scenario": JSON(id), "name": JSON(name), "file": JSON(file), "status": JSON(passed: passed),
            "command": JSON(command), "axes": JSON(axes), "shown": JSON(shown),
            "search": isSearch ? .array(limits) : .null, "assumptions": assumptions, "outline": outline ?? .null,
            "metrics": .array(columns.map { ["name": JSON($0.name), "unit": JSON($0.unit.rawValue)] }),
            "points": .array(points.map { $0.json(columns) }),
        ]
    }
}

extension Sweep.Column {
    fileprivate init?(_ json: JSON) {
        guard let unit = Measure.Unit(rawValue: json["unit"].words) else { return nil }
        self.init(json["name"].words, unit: unit)
    }
}

extension Sweep.Point {
    fileprivate init?(_ json: JSON) {
        guard let index = json["index"]?.integer, let seeds = json["seeds"].all({ Optional($0).seed }),
            case let digests = json["digests"].texts, digests.count == seeds.count,
            let failures = json["failures"].all({ entry in Symptom(entry).map { (entry["seed"].seed, $0) } }),
            let histograms = json["histograms"].flatMap([Metric.Distribution: Histogram].init),
            let metrics = json["metrics"]?.members?.map({ (name: $0.key.text, values: $0.value["values"].list) }),
            metrics.allSatisfy({ $0.values.count == seeds.count }),
            metrics.flatMap(\.values).allSatisfy({ $0 == .null || $0.reading != nil })
        else { return nil }
        let symptoms = Dictionary(grouping: failures, by: \.0)
        let warnings = Dictionary(grouping: json["warnings"].list) { $0["seed"].seed }
        let runs = seeds.enumerated().map { number, seed in
            var run = Sweep.Run(
                seed: seed, digest: digests[number], failures: symptoms[seed]?.map(\.1) ?? [],
                metrics: metrics.reduce(into: [:]) { $0[$1.name] = $1.values[number].reading })
            run.warnings = warnings[seed]?.map { $0["message"].words } ?? []
            return run
        }
        self.init(index: index, coordinates: json["at"].list.map(Grid.Coordinate.init))
        add(runs, with: histograms)
        checks = json["checks"].list
    }

    fileprivate func json(_ columns: [Sweep.Column]) -> JSON {
        let failures = runs.flatMap { run in
            run.failures.map { $0.json.setting("seed", to: JSON(run.seed)) }
        }
        let warnings = runs.flatMap { run in run.warnings.map { ["seed": JSON(run.seed), "message": JSON($0)] as JSON }
        }
        let pooled = Metric.Distribution.allCases.compactMap { name in
            percentiles(of: name).map { JSON.Member(Bytes(name.rawValue), $0) }
        }
        return [
            "index": JSON(index), "at": .array(coordinates.map(\.json)), "passed": JSON(runs.count(where: \.passed)),
            "seeds": .array(runs.map { JSON($0.seed) }), "digests": JSON(runs.map(\.digest)),
            "failures": .array(failures), "warnings": .array(warnings), "checks": .array(checks),
            "metrics": .object(columns.compactMap { figures(of: $0.name) }),
            "pooled": .object(pooled), "histograms": histograms.json,
        ]
    }

    private func figures(of metric: String) -> JSON.Member? {
        guard let estimate = estimate(of: metric) else { return nil }
        let figures: JSON = [
            "mean": JSON(reading: estimate.mean), "margin": JSON(reading: estimate.margin),
            "values": .array(runs.map { JSON(reading: $0.metrics[metric]) }),
        ]
        return JSON.Member(Bytes(metric), figures)
    }

    private func percentiles(of distribution: Metric.Distribution) -> JSON? {
        let (histogram, undelivered) = (histograms[distribution] ?? Histogram(), undelivered(distribution))
        guard histogram.count + undelivered > 0 else { return nil }
        let statistics = Metric.Statistic.allCases.map {
            JSON.Member(Bytes($0.rawValue), JSON(reading: histogram.value(of: $0)))
        }
        return .object(
            [JSON.Member("count", JSON(histogram.count)), JSON.Member("undelivered", JSON(undelivered))] + statistics)
    }
}

extension Grid.Coordinate {
    fileprivate init(_ json: JSON) {
        self.init(
            name: json["name"].words, value: json["value"].words,
            magnitude: json["number"]?.reading.map { Magnitude($0, unit: json["unit"].words) })
    }

    fileprivate var json: JSON {
        JSON(members: [
            "name": JSON(name), "value": JSON(value), "number": magnitude.map { JSON($0.number) },
            "unit": magnitude.map { JSON($0.unit) },
        ])
    }
}

extension Symptom {
    /// Without its time.
    package init?(_ json: JSON) {
        guard let kind = Kind(rawValue: json["kind"].words) else { return nil }
        self.init(kind, subject: json["subject"].words, json["message"].words)
    }

    package var json: JSON { ["kind": JSON(kind.rawValue), "subject": JSON(subject), "message": JSON(message)] }
}
