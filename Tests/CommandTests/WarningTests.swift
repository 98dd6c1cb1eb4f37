import Testing

struct WarningTests {
    @Test func aChangeToALinkThatNobodyHasIsWarnedOfEverywhere() throws {
        let space = try Workspace()
        try space.write("{protocol: eventflit, duration: 1s, nodes: {hub: {role: server}}}", to: "a.yaml")
        for line in ["sweep a.yaml --seeds 1 --vary links.lte.loss=1%,2%", "run a.yaml --set links.lte.loss=1%"] {
            #expect(try space.squall(line: line).errors.contains("no node has the link 'lte'"))
        }
        #expect(try space.text("Reports/latest/summary.md").contains("no node has the link 'lte'"))
    }

    @Test func aSweepWarnsOfWhatIsIdleAtEveryPoint() throws {
        let space = try Workspace()
        try space.write(
            """
            protocol: eventflit
            duration: 5s
            params: {apps: 1}
            nodes: {hub: {role: server}, app: {role: client, count: $apps}}
            timeline: [{over: 2s, who: app, do: connect}]
            """, to: "a.yaml")
        let sweep = "sweep a.yaml --dry-run --vary apps=1,3"
        #expect(try space.squall(line: sweep).errors == "")
        #expect(try space.squall(line: sweep + " --search app.link.queue=1kB,2kB").errors.contains("warning: 'queue'"))
    }

    @Test(arguments: ["run a.yaml --quiet", "sweep a.yaml --seeds 2", "explore a.yaml --seeds 3"])
    func everyCommandWarnsOfACheckThatCoveredNothing(_ line: String) throws {
        let space = try Workspace()
        try space.write(
            """
            protocol: eventflit
            duration: 5s
            nodes: {hub: {role: server}, app: {role: client}}
            timeline: [{who: app, do: connect}]
            chaos: {faults: [skew]}
            expect: [missed == 0, connects == 1]
            """, to: "a.yaml")
        let result = try space.squall(line: line)
        #expect(result.status == 0 && result.errors.ranges(of: "covered nothing: no message was owed").count == 1)
        #expect(try space.text("Reports/latest/summary.md").contains("no message was owed"))
    }
}
