import SquallCodecs
import SquallCore
import SquallModel

/// Joins the reports of shards, given in their order. Whatever else an entry holds goes along unread.
extension JSONReport {
    /// A file that a merged report names, and where it comes from.
    package struct Transfer: Sendable {
        package let shard: Int
        package let source: String
        package let destination: String
    }

    package static func merge(runs reports: [StoredReport], stale: [KnownFailures.Entry])
        -> (report: StoredReport, files: [Transfer])
    {
        let files = reports.enumerated().flatMap { shard, report in
            report.runs.flatMap(\.files).map { Transfer(shard: shard, source: $0, destination: $0) }
        }
        let merged = reports[0].json.setting("runs", to: .array(reports.map(\.runs).interleaved.map(\.json)))
            .setting("stale_known_failures", to: JSON(stale.map(\.id)))
        return (StoredReport(merged), files)
    }

    package static func merge(explorations reports: [StoredReport]) -> (report: StoredReport, files: [Transfer]) {
        var names: [String] = []
        var files: [Transfer] = []
        let explorations = reports[0].explorations.indices.map { index in
            let parts = reports.map { $0.explorations.dropFirst(index).first ?? StoredExploration(.null) }
            let findings = findings(of: parts).map { shard, first, alike in
                // Names are told apart by numbers, which a shard gives out knowing only its own findings.
                let name = Finding.name(for: first.subject, in: parts[0].scenario.id, taken: names)
                let destinations = first.files.map { path in
                    "shrunk/\(name)" + (path == first.files[0] ? ".yaml" : "/" + FilePath(path).name)
                }
                names.append(name)
                files += zip(first.files, destinations).map { Transfer(shard: shard, source: $0, destination: $1) }
                let seeds = alike.flatMap(\.seeds).sorted().prefix(listedSeeds).map { JSON($0) }
                return first.json.setting("count", to: sum(alike.map(\.count))).setting("seeds", to: .array(seeds))
                    .setting("files", to: JSON(destinations))
            }
            return join(parts, findings: findings)
        }
        return (StoredReport(reports[0].json.setting("explorations", to: .array(explorations))), files)
    }

    private static func join(_ parts: [StoredExploration], findings: [JSON]) -> JSON {
        // A shard with no seed has tried no check.
        let tried = parts.filter { $0.seedCount != 0 }
        return parts[0].json.setting("findings", to: .array(findings))
            .setting("status", to: JSON(passed: parts.allSatisfy(\.scenario.passed)))
            .setting("seeds", to: sum(parts.map(\.seedCount)))
            .setting("repeated", to: sum(parts.map(\.repeatCount)))
            .setting("rules_not_exercised", to: common(to: parts.map(\.idleRules)))
            .setting("transitions_not_made", to: common(to: parts.map(\.idleTransitions)))
            .setting("warnings", to: common(to: tried.map(\.warnings)))
    }

    /// Each as the shard with its first seed has it and as all shards have it, in the order of those first seeds.
    private static func findings(of parts: [StoredExploration])
        -> [(shard: Int, first: StoredFinding, alike: [StoredFinding])]
    {
        let all = parts.enumerated().flatMap { shard, part in part.findings.map { (shard: shard, finding: $0) } }
            .sorted { $0.finding.seeds.first ?? 0 < $1.finding.seeds.first ?? 0 }
        var subjects: Set<String> = []
        return all.filter { subjects.insert($0.finding.subject).inserted }.map { shard, first in
            (shard, first, all.map(\.finding).filter { $0.subject == first.subject })
        }
    }

    private static func sum(_ counts: [Int]) -> JSON { JSON(counts.reduce(Int128(0)) { $0 + Int128($1) }) }

    private static func common(to lists: [[String]]) -> JSON {
        JSON(lists.first?.filter { item in lists.allSatisfy { $0.contains(item) } } ?? [])
    }
}

extension Array where Element: RandomAccessCollection, Element.Index == Int {
    /// The first of each, then the second of each, and so on: the order in which they were dealt out.
    var interleaved: [Element.Element] {
        (0..<(map(\.count).max() ?? 0)).flatMap { round in compactMap { $0.dropFirst(round).first } }
    }
}
