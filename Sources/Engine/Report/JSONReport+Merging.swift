import SquallCodecs
import SquallCore

/// Joins the reports of shards, given in their order. Whatever else an entry holds goes along unread.
extension JSONReport {
    /// A file that a merged report names, and where it comes from.
    package struct Transfer: Sendable {
        package let shard: Int
        package let source: String
        package let destination: String
    }

    /// The captures, traces and shrunk scenarios that go with a report.
    package static func files(namedIn report: JSON) -> [String] {
        (report["runs"].list + report["explorations"].list.flatMap { $0["findings"].list }).flatMap {
            $0["files"].texts
        }
    }

    package static func merge(runs reports: [JSON], stale: [KnownFailures.Entry]) -> (report: JSON, files: [Transfer]) {
        let runs = reports.map { $0["runs"].list }
        let files = runs.enumerated().flatMap { shard, runs in
            runs.flatMap { $0["files"].texts }.map { Transfer(shard: shard, source: $0, destination: $0) }
        }
        let report = reports[0].setting("runs", to: .array(runs.interleaved))
        return (report.setting("stale_known_failures", to: JSON(stale.map(\.id))), files)
    }

    package static func merge(explorations reports: [JSON]) -> (report: JSON, files: [Transfer]) {
        var (names, files): ([String], [Transfer]) = ([], [])
        let explorations = reports[0]["explorations"].list.indices.map { index in
            let parts = reports.map { $0["explorations"]?[step: "\(index)"] ?? .null }
            let findings = findings(of: parts).map { shard, finding in
                // Names are told apart by numbers, which a shard gives out knowing only its own findings.
                let name = Finding.name(for: finding["subject"].words, in: parts[0]["scenario"].words, taken: names)
                let sources = finding["files"].texts
                let destinations = sources.map { path in
                    "shrunk/\(name)" + (path == sources[0] ? ".yaml" : "/" + FilePath(path).name)
                }
                names.append(name)
                files += zip(sources, destinations).map { Transfer(shard: shard, source: $0, destination: $1) }
                return finding.setting("files", to: JSON(destinations))
            }
            var merged = parts[0].setting("findings", to: .array(findings))
                .setting("status", to: JSON(passed: parts.allSatisfy { $0["status"] == "passed" }))
            for key: Bytes in ["seeds", "repeated"] { merged = merged.setting(key, to: sum(of: key, in: parts)) }
            for key: Bytes in ["rules_not_exercised", "transitions_not_made"] {
                let everywhere = parts[0][named: key].list.filter { item in
                    parts.allSatisfy { $0[named: key].list.contains(item) }
                }
                merged = merged.setting(key, to: .array(everywhere))
            }
            // A shard with no seed has tried no check.
            let tried = parts.filter { $0["seeds"]?.integer != 0 }.map { $0["warnings"].list }
            return merged.setting(
                "warnings", to: .array(tried.first?.filter { item in tried.allSatisfy { $0.contains(item) } } ?? []))
        }
        return (reports[0].setting("explorations", to: .array(explorations)), files)
    }

    /// Each as the shard with its first seed has it, in the order of those seeds.
    private static func findings(of explorations: [JSON]) -> [(shard: Int, finding: JSON)] {
        func seeds(_ finding: JSON) -> [UInt64] { finding["seeds"].list.compactMap { Optional($0).seed } }
        let all = explorations.enumerated().flatMap { shard, part in part["findings"].list.map { (shard, $0) } }
            .sorted { seeds($0.1).first ?? 0 < seeds($1.1).first ?? 0 }
        var subjects: Set<String> = []
        return all.filter { subjects.insert($1["subject"].words).inserted }.map { shard, first in
            let alike = all.map(\.1).filter { $0["subject"] == first["subject"] }
            let listed = alike.flatMap(seeds).sorted().prefix(listedSeeds).map { JSON($0) }
            return (shard, first.setting("count", to: sum(of: "count", in: alike)).setting("seeds", to: .array(listed)))
        }
    }

    private static func sum(of key: Bytes, in entries: [JSON]) -> JSON {
        JSON(entries.reduce(Int128(0)) { $0 + Int128($1[named: key]?.integer ?? 0) })
    }
}

extension Array where Element: RandomAccessCollection, Element.Index == Int {
    /// The first of each, then the second of each, and so on: the order in which they were dealt out.
    var interleaved: [Element.Element] {
        (0..<(map(\.count).max() ?? 0)).flatMap { round in compactMap { $0.dropFirst(round).first } }
    }
}
