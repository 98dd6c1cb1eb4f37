import SquallCodecs
import SquallCore
import TestSupport
import Testing

@testable import SquallConvertigo

/// What is kept to spare work must give the answers that the work would.
struct IndexTests {
    /// Fractions and large numbers are added from left to right, since their sums depend on the order.
    @Test(arguments: [1, 0.1, 1e15 + 1]) func aSumIsThatOfItsRowsAfterAnyEdits(unit: Double) throws {
        var random = RandomStream(seed: 1)
        var (index, model) = (ViewIndex(), [Bytes: Double]())
        for _ in 0..<500 {
            let id: Bytes = "doc-\(random.integer(below: 200))"
            let number = Double(random.integer(below: 9)) * unit
            let value = JSON.number(Int(exactly: number).map(String.init) ?? number.description)
            model[id] = number == 0 ? nil : number
            index.replaceRows(of: id, with: number == 0 ? [] : [Row(sortKey: id, id: id, key: .null, value: value)])
            guard !model.isEmpty else { continue }
            let range = RowRange(places: random.integer(below: model.count)..<model.count, isDescending: false)
            let expected = model.sorted { $0.key < $1.key }[range.places].reduce(0) { $0 + $1.value }
            #expect(try index.values(of: [range], by: .sum).map { Double($0.text.text) } == [expected])
        }
    }

    @Test func aListingMeansTheSameInAnySpelling() throws {
        let usual: Bytes =
            #"{"results":[{"seq":7,"id":"a\"b","changes":[{"rev":"2-x"},{"rev":"1-y"}]},"#
        let text: Bytes =
            #"\#(usual){"seq":10,"id":"c","changes":[{"rev":"3-z"}],"deleted":true}],"last_seq":12,"pending":0}"#
        for spelling in [text, try JSON(parsing: text).encoded(pretty: true)] {
            let listing = try ChangesReply(parsing: spelling)
            let rows = listing.rows.map { "\($0.sequence ?? 0) \($0.id) \($0.leaves.map(\.text)) \($0.isDeleted)" }
            #expect(rows == [#"7 a"b [2-x, 1-y] false"#, "10 c [3-z] true"])
            #expect(listing.lastSequence == JSON(12) && listing.pending == 0)
        }
    }

    private func exchange(_ method: String, _ target: String, _ data: String, _ status: Int, _ match: String)
        -> [String]
    {
        [
            "who: probe, do: request, method: \(method), path: '/c/fullsync/db/\(target)', \(data)",
            "who: probe, do: expect, frame: response, code: \(status), \(match.isEmpty ? "" : "match: {\(match)}")",
        ]
    }

    @Test func aRevisionThatComesAgainWithALongerHistoryIsServedWithIt() throws {
        func round(_ ids: String) -> [String] {
            let document = "{_id: d, _revisions: {start: 3, ids: [\(ids)]}}"
            return exchange("POST", "_bulk_docs", "data: {new_edits: false, docs: [\(document)]}", 201, "")
                + exchange(
                    "POST", "_bulk_get?revs=true", "data: {docs: [{id: d, rev: 3-c}]}", 200,
                    "results: [{docs: [{ok: {_revisions: {ids: [\(ids)]}}}]}]")
        }
        let run = try play(hub() + "probe: {role: peer}", round("c") + round("c, b, a"))
        #expect(run.events("done").count == 1)
    }

    @Test func aFeedPassesOverTheWritesThatItSleptThrough() throws {
        let nodes = hub("databases: {db: {access: anonymous}}") + "probe: {role: peer}"
        let steps =
            exchange("GET", "_changes?feed=longpoll&timeout=900", "", 200, "last_seq: 2, pending: 0") + [
                "at: 200ms, every: 200ms, times: 2, who: hub, do: post, database: db, params: {~c8oAcl: ann}"
            ]
        #expect(try play(nodes, steps).events("done").count == 1)
    }
}
