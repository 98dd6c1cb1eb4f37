import Foundation
import SquallKit
import Testing

/// Counts its calls in a class, and tells of each.
private struct Counter: Machine {
    final class Memory { var calls = 0 }

    static let counted = EventType("counted", "It was called", carrying: "calls")
    let memory = Memory()

    func handle(_ input: Input, _ context: inout Context) {}

    func perform(_ command: Void, _ context: inout Context) {
        memory.calls += 1
        context.emit(Self.counted, with: Bytes(String(memory.calls)))
    }
}

/// Delivers what a step gives it, as if a server had sent it.
private struct Reader: Machine {
    static let name = Key<Bytes>("event", .text, default: "", "The message's name")

    func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { context.setSubscribed(true, to: "news") }
    }

    func perform(_ message: (name: Bytes, data: Bytes), _ context: inout Context) {
        context.deliver(message.data, named: message.name, on: "news")
    }
}

/// Greets each radio that it meets.
private struct Greeter: Machine {
    typealias Command = Never

    func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { context.startRadio(service: "0123456789abcdef") }
    }

    func handle(radio input: RadioInput, _ context: inout Context) {
        if case .linked(let link) = input { context.transmit("hello", on: link) }
    }
}

private let own = ProtocolDescription(
    "own",
    roles: [
        Role("counter", actions: [Action("count", "Count") { _ in () }], events: [Counter.counted]) { _ in Counter() },
        Role(
            "reader",
            actions: [
                Action("read", "Deliver", arguments: Payload.fields + [Reader.name.field]) {
                    ($0[Reader.name], $0.payload)
                }
            ],
            events: [.message]
        ) { _ in Reader() },
        Role("greeter", stance: .roams) { _ in Greeter() },
    ])

struct OwnMachineTests {
    func run(_ text: String) throws {
        let file = FileManager.default.temporaryDirectory.appending(path: "\(UUID()).yaml")
        try ("protocol: own\nduration: 10s\n" + text).write(to: file, atomically: false, encoding: .utf8)
        defer { try? FileManager.default.removeItem(at: file) }
        try ScenarioFile(file.path, protocols: Squall.protocols + [own]).run()
    }

    @Test func eachNodeAndEachProcessHasAMachineOfItsOwn() throws {
        try run(
            """
            nodes: {app: {role: counter, count: 3}}
            timeline: [{every: 1s, times: 4, who: app, do: count}, {at: 1.5s, who: app, do: restart}]
            expect: [{event: counted, field: calls, sequence: [1, 2, 1, 2]}]
            """)
    }

    @Test(arguments: [("", 1), (", event: goal", 1), (", event: other", 0)])
    func aDeliveryMatchesTheBuiltInBackendsPublish(_ name: String, _ delivered: Int) throws {
        try run(
            """
            nodes: {hub: {protocol: eventflit, role: server}, api: {protocol: eventflit, role: backend}, app: {role: reader}}
            timeline:
              - {at: 1s, who: api, do: publish, channel: news, event: goal, data: x}
              - {at: 2s, who: app, do: read, data: x\(name)}
            expect: [delivered == \(delivered), missed == \(1 - delivered)]
            """)
    }

    @Test func aRadioProtocolHasTransmissions() throws {
        try run(
            """
            world: {size: [5, 5], radio: ideal}
            nodes: {phone: {role: greeter, count: 3}}
            expect: [transmissions == 6, transmissions.max == 2]
            """)
    }

    @Test func aWorldJudgesACallThatIsOverdueOnce() throws {
        let world = World()
        let hub = world.add(Convertigo.Server())
        let app = world.add(Convertigo.Client(), defects: ["ignore_timeout"])
        hub.freeze()
        app.perform("call", ["requestable": ".ask"])
        try world.run(for: .seconds(30))
        let told = problems { try world.run(for: .seconds(60)) }
        #expect(told.count == 1 && told[0].contains("convertigo.client.call-ends"))
        try world.run(for: .seconds(1))
    }
}
