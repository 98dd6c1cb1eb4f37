import SquallCore
import TestSupport
import Testing

struct ConvergenceTests {
    static let faults = [
        "crash, for: 100ms", "crash, for: 5s", "offline, for: 4s", "reset", "freeze, for: 3s",
        "degrade, loss: 20%, for: 3s",
    ]

    /// Replicas are compared by what they answer and by what they store, apart from the rules and `diverged`.
    @Test(arguments: 0..<25 as Range<UInt64>) func fiveReplicasConverge(seed: UInt64) throws {
        var random = RandomStream(seed: seed)
        func pick(_ choices: [String]) -> String { choices[random.integer(below: choices.count)] }
        let limit = "revs_limit: \(pick(["2", "1000", "1000"]))"
        let nodes = """
            hub: {role: server, options: {databases: {db: {access: open}}, \(limit)}},
              app: {role: client, count: 5, link: \(pick(["ideal", "wifi", "3g"])), options: {batch_size: \(pick(["1", "3", "100"])), \(limit)}}
            """
        let turmoil = (0..<120).map { round in
            let (who, id) = ("app.\(random.integer(below: 5))", pick(["a", "b", "c", "d"]))
            let edit = call("post", "_id: \(id), _use_policy: \(pick(["merge", "override"])), n: \(round)", by: who)
            let step = pick([
                edit, edit, edit, call("delete", "docid: \(id)", by: who),
                call("put_attachment", "docid: \(id), name: \(pick(["f", "g"]))", by: who, "data: \(round)"),
                call(pick(["replicate_pull", "replicate_push"]), by: who),
                call("sync", pick(["", "continuous: true", "cancel: true"]), by: who),
                "who: \(pick([who, who, "hub"])), do: \(pick(Self.faults))",
            ])
            return "at: \(random.integer(below: 40_000))ms, \(step)"
        }
        let calm = [
            "at: 1m, \(call("sync", "continuous: true"))", "at: 3m, \(call("all", "include_docs: true", "tag: last"))",
        ]
        let text = scenario(nodes, for: "181s", turmoil + calm, expect: ["diverged == 0"]) + "\nseed: \(seed)"
        let run = try Play(text)
        #expect(run.failures == [])
        let answers = run.events("reply", where: ["tag": "last"]).map { $0["data"] }
        #expect(answers.count == 5 && Set(answers).count == 1)
        #expect((0..<5).allSatisfy { run.leaves("app.\($0)") == run.leaves("hub") })
        #expect(run.leaves("hub").values.contains { $0.contains(" ") }, "there was no conflict")
    }
}
