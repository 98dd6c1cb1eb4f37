import SquallKit

/// The library's rows of growth.py. The work of each is proportional to `size`, and each counts that much.
struct Growth {
    private let world: World = World()
    private let size: Int
    private let api: Node<Eventflit.Backend>

    static func run(_ name: String, size: Int) throws {
        let growth = Growth(size: size)
        let workloads = [
            "single-nodes": growth.singleNodes, "callbacks": growth.callbacks,
            "calls": growth.calls, "steps": growth.steps, "runs": growth.runs, "polls": growth.polls,
            "blocks": growth.blocks, "faults": growth.faults,
        ]
        let count = try workloads[name]?()
        precondition(count == size, "'\(name)' did not do its work")
        try growth.world.finish()
    }

    private init(size: Int) {
        self.size = size
        world.add(Eventflit.Server())
        api = world.add(Eventflit.Backend())
    }

    /// Each client is added by itself.
    private func singleNodes() throws -> Int {
        var delivered = 0
        for number in 0..<size {
            let client = world.add(Eventflit.Client(userID: "user-\(number)"), link: .lan)
            client.connect()
            client.subscribe("news").bind("story") { _ in delivered += 1 }
        }
        try world.run(for: .seconds(1))
        api.trigger("story", on: "news", data: "hello")
        try world.run(for: .seconds(1))
        return delivered
    }

    /// One client binds a callback to each of many events, gets each, and unbinds it.
    private func callbacks() throws -> Int {
        var delivered = 0
        let channel = try connectedClient().subscribe("news")
        let bindings = (0..<size).map { channel.bind("event-\($0)") { _ in delivered += 1 } }
        try world.run(for: .seconds(1))
        for number in 0..<size { api.trigger("event-\(number)", on: "news", data: "hello") }
        try world.run(for: .seconds(10))
        bindings.forEach(channel.unbind)
        return delivered
    }

    /// Many calls are made at one instant, and each is undone.
    private func calls() throws -> Int {
        var joined = 0
        let clients = world.add(Eventflit.Client(), count: 4, link: .lan)
        for client in clients {
            client.connect()
            client.on("subscription_succeeded") { _ in joined += 1 }
        }
        for number in 0..<size { clients[number % 4].subscribe("channel-\(number)") }
        try world.run(for: .seconds(10))
        for number in 0..<size { clients[number % 4].unsubscribe("channel-\(number)") }
        try world.run(for: .seconds(10))
        return joined
    }

    /// Many calls go through the reader of scenarios.
    private func steps() throws -> Int {
        try countingStories {
            for number in 0..<size {
                api.perform("publish", ["channel": "news", "event": "story", "data": "story \(number)"])
            }
            try world.run(for: .seconds(10))
        }
    }

    /// The world runs for a moment after each call.
    private func runs() throws -> Int {
        try countingStories {
            for number in 0..<size {
                api.trigger("story", on: "news", data: "story \(number)")
                try world.run(for: .milliseconds(10))
            }
        }
    }

    /// The world runs until each of many clients is connected.
    private func polls() throws -> Int {
        let clients = world.add(Eventflit.Client(), count: size, link: .lan)
        for client in clients {
            client.connect()
            try world.run(until: client.state == .connected, within: .seconds(1))
        }
        return clients.count { $0.state == .connected }
    }

    /// Many blocks wait for their times.
    private func blocks() throws -> Int {
        try countingStories {
            for number in 0..<size {
                world.at(.seconds(2) + .milliseconds(number)) { api.trigger("story", on: "news", data: "\(number)") }
            }
            try world.run(for: .seconds(2) + .milliseconds(size))
        }
    }

    /// Each of many clients crashes.
    private func faults() throws -> Int {
        let clients = world.add(Eventflit.Client(), count: size, link: .lan)
        for client in clients { client.connect() }
        try world.run(for: .seconds(1))
        for client in clients { client.crash(for: .seconds(1)) }
        try world.run(for: .seconds(5))
        return Int(try world.metrics["connects"] ?? 0) / 2
    }

    private func connectedClient() throws -> Node<Eventflit.Client> {
        let client = world.add(Eventflit.Client(), link: .lan)
        client.connect()
        try world.run(for: .seconds(1))
        return client
    }

    private func countingStories(during work: () throws -> Void) throws -> Int {
        var delivered = 0
        try connectedClient().subscribe("news").bind("story") { _ in delivered += 1 }
        try world.run(for: .milliseconds(100))
        try work()
        return delivered
    }
}
