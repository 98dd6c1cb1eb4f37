import SquallCore
import SquallModel

/// Reads `world`, once the nodes are declared.
struct WorldReader {
    private static let groundKeys: [String] = ["size", "range", "path_loss", "walls"]
    static let keys: [String] = groundKeys + ["radio", "ble", "contacts"]
    static let pathLossKeys: [String] = ["exponent", "shadowing", "reference", "threshold"]
    static let wallKeys: [String] = ["from", "to", "loss"]
    static let bluetoothKeys: [String] = [
        "advertising_interval", "scan_window", "scan_interval", "setup_time", "connection_interval",
        "supervision_timeout",
        "mtu", "packet_size", "packets_per_event", "max_links", "loss", "transmit_power", "receive_power",
    ]
    static let tracedAdvice: String = "does nothing beside 'contacts', which says who is in range; remove it"

    let reader: ValueReader
    let traces: TraceLoader
    /// The steps that a trace's messages stand for.
    private(set) var tracedSteps: [YAMLNode] = []

    private var environment: Environment { reader.environment }

    init(reader: ValueReader, traces: TraceLoader) {
        self.reader = reader
        self.traces = traces
    }

    /// Nil if no node has a radio.
    mutating func world(_ scenario: Mapping) -> RadioEnvironment? {
        let radios = environment.nodes { $0.role.stance == .roams }
        guard !radios.isEmpty else {
            if environment.broken.isEmpty {
                reader.forbid(
                    "world", in: scenario, because: "is for nodes with a radio, and there are none; remove it")
            }
            return nil
        }
        var world = RadioEnvironment()
        guard let node = scenario["world"], let keys = reader.mapping(node, "a world", keys: Self.keys) else {
            return world
        }

        if let (width, height) = reader.pair(keys["size"], "[500, 500]"), let width = reader.length(width),
            let height = reader.length(height)
        {
            world.area = Area(.zero, Point(width, height))
        }
        if let range = reader.length(keys["range"], atLeast: 0.01) { world.propagation.range = range }
        if let node = keys["path_loss"] { readPathLoss(node, into: &world.propagation, hasRange: keys["range"] != nil) }
        world.walls = reader.list(keys["walls"]).compactMap(wall)
        if reader.choice(keys["radio"], "radio", among: [("ble", false), ("ideal", true)]) == true {
            reader.forbid("ble", in: keys, because: "does nothing with the ideal radio; remove it")
            world.bluetooth = nil
        } else if let node = keys["ble"] {
            world.bluetooth = bluetooth(node)
        }
        if let node = keys["contacts"] { world.contacts = contacts(node, beside: keys, among: radios) }
        return world
    }

    private mutating func contacts(_ node: YAMLNode, beside keys: Mapping, among radios: NodeSet) -> [ContactChange] {
        for key in Self.groundKeys { reader.forbid(key, in: keys, because: Self.tracedAdvice) }
        let trace = environment.broken.isEmpty ? traces.load(node) { ContactTrace(&$0, hosts: radios) } : nil
        if trace?.changes.isEmpty == true {
            reader.report("this file has no contact; it needs lines such as 10 CONN 0 1 up", at: node.position)
        }
        if let messages = trace?.messages.filter({ $0.time <= environment.end }),
            reader.isWithin(Limit.tracedMessages, messages, "messages before the end", at: \.position)
        {
            tracedSteps = messages.map(step)
        }
        return trace?.changes ?? []
    }

    private func step(_ message: ContactTrace.Message) -> YAMLNode {
        let directory = environment.directory
        let position = message.position
        let entries = [
            ("name", "contacts, line \(position.line)"), ("at", "\(message.time.sinceStart.nanoseconds)ns"),
            ("who", directory.name(of: message.sender)), ("do", "send"), ("to", directory.name(of: message.receiver)),
            (Payload.size.field.name, "\(message.size)B"),
        ].map {
            YAMLNode.Entry(
                key: $0, position: position, value: YAMLNode(content: .scalar($1, isPlain: true), position: position))
        }
        return YAMLNode(content: .mapping(entries), position: position)
    }

    private func readPathLoss(_ node: YAMLNode, into model: inout Propagation, hasRange: Bool) {
        guard let keys = reader.mapping(node, "a path loss", keys: Self.pathLossKeys) else {
            return
        }
        model.exponent = reader.number(keys["exponent"], atLeast: 1) ?? model.exponent
        model.shadowing = reader.measure(keys["shadowing"], .gain, in: 0...20, "0dB and 20dB") ?? 0
        model.threshold =
            reader.measure(keys["threshold"], .signal, in: -150...0, "-150dBm and 0dBm") ?? model.threshold
        guard !hasRange else {
            return reader.forbid(
                "reference", in: keys, because: "cannot go with 'range', which fixes it; keep one of them")
        }
        let reference = reader.measure(keys["reference"], .signal, in: -150...30, "-150dBm and 30dBm") ?? -59
        model.range = model.stretch(gain: reference - model.threshold)
    }

    private func wall(_ node: YAMLNode) -> Wall? {
        guard let keys = reader.mapping(node, "a wall", keys: Self.wallKeys) else { return nil }
        let (start, end) = (
            reader.point(reader.require("from", in: keys, "[0, 0]")),
            reader.point(reader.require("to", in: keys, "[0, 50]"))
        )
        let loss = reader.measure(keys["loss"], .gain, in: 0...1000, "0dB and 1000dB") ?? .infinity
        guard let start, let end else { return nil }
        return start == end
            ? reader.fail("this wall has no length; move one end", at: node.position)
            : Wall(from: start, to: end, loss: loss)
    }

    private func bluetooth(_ node: YAMLNode) -> Bluetooth {
        var ble = Bluetooth()
        guard let keys = reader.mapping(node, "the settings of ble", keys: Self.bluetoothKeys) else { return ble }
        func read(_ key: String, _ value: inout Interval, _ range: ClosedRange<Double>) {
            let limits = "\(Interval(seconds: range.lowerBound)) and \(Interval(seconds: range.upperBound))"
            value = reader.measure(keys[key], .time, in: range, limits).map(Interval.init(seconds:)) ?? value
        }
        func demand(_ holds: Bool, _ key: String, _ message: String) {
            if !holds { reader.report(message, at: (keys[key] ?? node).position) }
        }
        // The bounds are the standard's.
        read("advertising_interval", &ble.advertisingInterval, 0.02...10.24)
        read("scan_window", &ble.scanWindow, 0.0025...10.24)
        read("scan_interval", &ble.scanInterval, 0.0025...10.24)
        read("setup_time", &ble.setupTime, 0...600)
        read("connection_interval", &ble.connectionInterval, 0.0075...4)
        read("supervision_timeout", &ble.supervisionTimeout, 0.1...32)
        ble.mtu = reader.count(keys["mtu"], in: 23...515) ?? ble.mtu
        ble.packetSize = reader.count(keys["packet_size"], in: 27...251) ?? ble.packetSize
        ble.packetsPerEvent = reader.count(keys["packets_per_event"], in: 1...1000) ?? ble.packetsPerEvent
        ble.linkLimit = reader.count(keys["max_links"], in: 1...1000) ?? ble.linkLimit
        ble.loss = reader.scalar(keys["loss"], Dimension.fraction) ?? 0
        ble.transmitPower =
            reader.measure(keys["transmit_power"], .power, in: 0...100, "0W and 100W") ?? ble.transmitPower
        ble.receivePower = reader.measure(keys["receive_power"], .power, in: 0...100, "0W and 100W") ?? ble.receivePower
        demand(
            ble.scanWindow <= ble.scanInterval, "scan_window",
            "'scan_window' is longer than 'scan_interval'; shorten it")
        demand(
            ble.connectionInterval.nanoseconds.isMultiple(of: 1_250_000), "connection_interval",
            "a connection interval is a multiple of 1.25ms; write one such as 15ms or 30ms")
        demand(
            ble.supervisionTimeout > ble.connectionInterval * 2, "supervision_timeout",
            "'supervision_timeout' must be over twice 'connection_interval'; raise it")
        return ble
    }
}
