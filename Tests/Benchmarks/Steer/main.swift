// The workloads of library.py: `world CLIENTS MESSAGES`, `file CLIENTS MESSAGES` and `start WORLDS`. Each prints a count.
// Those of growth.py are `grow NAME SIZE`.
import SquallKit

/// Tests/Acceptance/fanout.yaml, with a callback for each delivery.
func fanOut(clients: Int, messages: Int) throws {
    let world = World()
    world.add(Eventflit.Server())
    let api = world.add(Eventflit.Backend())
    var delivered = 0
    let viewers = world.add(Eventflit.Client(), count: clients, link: ["latency": "20ms", "bandwidth": "10Mbit"])
    for (index, viewer) in viewers.enumerated() {
        world.at(.seconds(5) * index / clients) { viewer.connect() }
        world.at(.seconds(6) + .seconds(2) * index / clients) {
            viewer.subscribe("ticker").bind("tick") { delivered += $0.utf8.count == 200 ? 1 : 0 }
        }
    }
    for number in 0..<messages {
        world.at(.seconds(10 + number)) {
            let serial = String(number)
            api.trigger("tick", on: "ticker", data: serial + String(repeating: " ", count: 200 - serial.utf8.count))
        }
    }
    try world.run(for: .seconds(messages + 15))
    try world.finish()
    print(delivered)
}

/// Each is set up, and run until its client is connected.
func start(worlds: Int) throws {
    var connected = 0
    for seed in 1...UInt64(worlds) {
        let world = World(seed: seed)
        world.add(Eventflit.Server())
        world.add(Eventflit.Backend())
        let app = world.add(Eventflit.Client(userID: "ann"), link: .lan)
        app.connect()
        try world.run(for: .seconds(1))
        if app.state == .connected { connected += 1 }
    }
    print(connected)
}

let numbers = CommandLine.arguments.compactMap { Int($0) }
switch CommandLine.arguments[1] {
case "world":
    try fanOut(clients: numbers[0], messages: numbers[1])
case "grow":
    try Growth.run(CommandLine.arguments[2], size: numbers[0])
case "file":
    let parameters = ["clients": String(numbers[0]), "messages": String(numbers[1])]
    print(Int(try ScenarioFile("Tests/Acceptance/fanout.yaml").run(parameters: parameters)["delivered"] ?? 0))
default:
    try start(worlds: numbers[0])
}
