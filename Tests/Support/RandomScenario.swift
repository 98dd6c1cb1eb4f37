import SquallCore
import SquallKit

/// A scenario without defects that a seed draws: its options, links, CPUs, steps and faults. No rule may break in it.
package struct RandomScenario {
    /// A group of nodes, with the options that its workload needs.
    struct Group {
        let name: String
        let role: String
        var counts = [1]
        var options: [String: String] = [:]
        var keys = ""
    }

    package struct Defect: Sendable {
        package let role: String
        package let name: String
    }

    package static let protocols = ["eventflit", "databridges", "migratorydata", "convertigo", "bridgefy"]

    /// Those that know a message by its data.
    package static let publishingProtocols = ["eventflit", "databridges", "migratorydata"]

    private static let links = [
        "ideal", "ideal", "lan", "wifi", "lte", "3g", "satellite", "{latency: 20ms, loss: 5%, burst: 3}",
        "{latency: 5ms, jitter: 5ms, bandwidth: 200kbit, queue: 8KiB}",
    ]
    private static let cpus = [
        "per_message: 20ms, per_send: 3ms", "per_accept: 50ms", "per_send: 20ms", "per_message: 100us, per_byte: 20us",
        "per_accept: 2ms, per_message: 1ms, per_send: 100us",
    ]

    package private(set) var text = ""
    var random: RandomStream
    let description: ProtocolDescription
    let isPrompt: Bool
    let defect: Defect?

    /// Messages have 24 bytes or more. With `equalData` they are all alike, and otherwise each has a serial number.
    /// If it `isPrompt`, no node has a CPU or is frozen. A `defect` makes it a scenario in which rules may break.
    package init(
        _ protocolName: String, seed: UInt64, equalData: Bool? = nil, isPrompt: Bool = false, defect: Defect? = nil
    ) throws {
        self.isPrompt = isPrompt
        self.defect = defect
        random = RandomStream(seed: seed).named(protocolName)
        description = Squall.protocols.first { $0.name == protocolName }!
        let (size, isEqual) = (pick([24, 24, 200, 1800]), random.chance(0.5))
        let payload = equalData ?? isEqual ? "data: \(String(repeating: "x", count: size))" : "size: \(size)B"
        // Some draws of options do not go together, and are refused.
        for attempt in 0... {
            text = draw(payload: payload) + "\nseed: \(seed)"
            if try load(text).plan != nil { return }
            if attempt == 200 { _ = try Play(text) }
        }
    }

    mutating func pick<Choice>(_ choices: [Choice]) -> Choice { choices[random.integer(below: choices.count)] }

    private mutating func draw(payload: String) -> String {
        let workload = workload(of: description.name, payload: payload)
        let nodes = workload.groups.map { node($0) }.joined(separator: ",\n  ")
        let steps = workload.steps + workload.extras.filter { _ in random.chance(0.4) }
        let churn =
            random.chance(0.2) ? ["who: app, do: churn, stay: 8s, away: 2s, leave: \(pick(["crash", "offline"]))"] : []
        return sketch(description.name, nodes, for: pick(["30s", "1m", "200s"]), steps + churn, expect: [])
            + "\nchaos: {rate: \(pick([1, 4, 12]))/m, for: \(pick(["2s", "10s", "20s", "1m"]))"
            + (isPrompt ? ", faults: [offline, partition, degrade, reset, crash]}\n" : "}\n") + workload.keys
    }

    private mutating func node(_ group: Group) -> String {
        var options = group.options
        let role = description.roles.first { $0.name == group.role }!
        for field in role.options where random.chance(0.12) {
            if let value = value(of: field) { options[field.name] = value }
        }
        let defects = defect.map { $0.role == group.role ? ", defects: [\($0.name)]" : "" } ?? ""
        let cpu = random.chance(0.4) && !isPrompt ? ", cpu: {cores: \(pick([1, 2, 4])), \(pick(Self.cpus))}" : ""
        let listed = options.keys.sorted().map { "\($0): \(options[$0]!)" }.joined(separator: ", ")
        return "\(group.name): {role: \(group.role), count: \(pick(group.counts)), link: \(pick(Self.links)), "
            + "options: {\(listed)}\(cpu)\(defects)\(group.keys)}"
    }

    /// Nil for a kind whose values have a meaning that its description does not give, such as a name or a structure.
    private mutating func value(of field: Field) -> String? {
        switch field.kind {
        case .flag: pick(["true", "false"])
        case .choice(let choices): pick(choices)
        case .count(let least, let most): String(min(max(pick([0, 1, 2, 3, 5, 10, 30]), least), most))
        case .number(let least): String(max(pick([1, 1.3, 2, 10]), least))
        case .interval, .delay: pick(["200ms", "1s", "3s", "10s", "45s", "5m"])
        case .size: pick(["100B", "1KiB", "4KiB", "1MiB"])
        default: nil
        }
    }
}
