import Foundation
import SquallCodecs
import SquallCore
import SquallReport
import Testing

/// A page is compressed when it must be, and only then gives up anything.
struct PageSizeTests {
    /// Figures that compress no better than real ones.
    func figures(_ count: Int, _ random: inout RandomStream) -> JSON {
        .array((0..<count).map { _ in JSON(random.integer(below: 1_000_000)) })
    }

    func content(of report: JSON, room: Int) throws -> (json: JSON, size: Int) {
        let page = HTMLReport.encode(StoredReport(report), room: ByteCount(room)).text
        let text = try #require(page.components(separatedBy: #"id="report">"#).last?.components(separatedBy: "<").first)
        let packed = Data(base64Encoded: text).map { Bytes(Array($0)) }
        let plain = try packed.map { try Zlib.inflated($0, limit: .mebibytes(1)) } ?? Bytes(text)
        return (try JSON(parsing: plain), text.utf8.count)
    }

    @Test func runsThatPassedLoseTheirChartsFirst() throws {
        var random = RandomStream(seed: 1)
        let runs = (0..<40).map { index -> JSON in
            [
                "status": index == 33 ? "failed" : "passed", "metrics": ["delivered": JSON(index)],
                "series": ["columns": ["bytes": figures(200, &random)]],
            ]
        }
        let report: JSON = ["runs": .array(runs)]
        let (plain, packed) = (try content(of: report, room: 99_000), try content(of: report, room: 45_000))
        #expect(plain.json == report && packed.json == report && packed.size < 45_000)

        let abridged = try content(of: report, room: 3_000)
        let kept = abridged.json["runs"].list
        #expect(abridged.size < 3_000 && kept.map { $0["metrics"] } == runs.map { $0["metrics"] })
        #expect(kept[33] == runs[33] && kept[32]["series"] == nil && kept[32]["abridged"] == .bool(true))
    }

    @Test func aSweepKeepsTheMetricsOfItsSummary() throws {
        var random = RandomStream(seed: 1)
        let points = (0..<100).map { _ -> JSON in
            let metrics = (0..<20).map { index in
                JSON.Member(
                    "m\(index)", ["mean": JSON(random.integer(below: 1_000_000)), "values": figures(5, &random)])
            }
            return ["metrics": .object(metrics), "histograms": ["latency": figures(50, &random)]]
        }
        let report: JSON = ["runs": .array([]), "sweep": ["shown": JSON(["m7"]), "points": .array(points)]]
        for (room, count) in [(30_000, 20), (5_000, 1)] {
            let (json, size) = try content(of: report, room: room)
            let kept = (json["sweep"]?["points"]).list
            #expect(size < room && kept.map { $0["metrics"].entries.count } == points.map { _ in count })
            #expect(kept.map { $0["metrics"]?["m7"]?["mean"] } == points.map { $0["metrics"]?["m7"]?["mean"] })
            #expect(kept.indices.filter { kept[$0]["histograms"] != nil } == [0, 14, 28, 42, 57, 71, 85, 99])
        }
    }
}
