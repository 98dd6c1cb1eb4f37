import SquallKit
import Testing

/// Each of many calls that are open at once gets its own answer, and only that.
struct ManyCallsTests {
    let world = World()
    let calls = 500

    @Test func manyCallbacksOfOneNodeAreMadeInTheOrderOfTheirBinding() throws {
        world.add(Eventflit.Server())
        let (api, app) = (world.add(Eventflit.Backend()), world.add(Eventflit.Client()))
        app.connect()
        let news = app.subscribe("news")
        var called: [Int] = []
        let ids = (0..<30).map { number in news.bind("story-\(number % 3)") { _ in called.append(number) } }
        app.on("message") { _ in called.append(30) }
        for number in [1, 13] { news.unbind(ids[number]) }
        news.bind("story-1") { _ in called.append(31) }
        try world.run(for: .seconds(1))
        api.trigger("story-1", on: "news", data: "hello")
        try world.run(for: .seconds(1))
        #expect(called == [4, 7, 10, 16, 19, 22, 25, 28, 30, 31])
    }

    @Test func ofConvertigo() throws {
        world.add(Convertigo.Server())
        let app = world.add(Convertigo.Client())
        var answered: [Int] = []
        for number in 0..<calls { app.callJSON("fs://notes.all") { _ in answered.append(number) } }
        try world.run(for: .seconds(10))
        #expect(answered == Array(0..<calls))
    }

    @Test func ofDataBridges() throws {
        world.add(DataBridges.Router())
        let echo: DataBridges.Function = { call, response in response.end(call.data) }
        world.add(DataBridges.Backend(rpc: ["tools": ["echo": echo]]))
        let app = world.add(DataBridges.Client(), link: .lan)
        app.connect()
        let tools = app.rpc.connect("tools")
        try world.run(until: tools.isOnline, within: .seconds(1))
        var answered: [Int] = []
        for number in 0..<calls {
            tools.call("echo", "x").done { _ in answered.append(number) }.catch { _ in answered.append(number) }
        }
        try world.run(for: .seconds(60))
        #expect(answered.sorted() == Array(0..<calls))
    }
}
