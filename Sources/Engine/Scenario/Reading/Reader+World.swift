import SquallCore

/// `world:`
extension Reader {
    private static let groundKeys: [String] = ["size", "range", "path_loss", "walls"]
    static let worldKeys: [String] = groundKeys + ["radio", "ble", "contacts"]
    static let pathLossKeys: [String] = ["exponent", "shadowing", "reference", "threshold"]
    static let wallKeys: [String] = ["from", "to", "loss"]
    static let bluetoothKeys: [String] = [
        "advertising_interval", "scan_window", "scan_interval", "setup_time", "connection_interval",
        "supervision_timeout",
        "mtu", "packet_size", "packets_per_event", "max_links", "loss", "transmit_power", "receive_power",
    ]

    /// Once the nodes are declared.
    func readWorld(_ scenario: Mapping) {
        let radios = nodes { $0.role.stance == .roams }
        guard !radios.isEmpty else {
            if environment.broken.isEmpty {
                forbid("world", in: scenario, because: "is for nodes with a radio, and there are none; remove it")
            }
            return
        }
        var world = RadioEnvironment()
        defer { environment.world = world }
        guard
            let keys = scenario["world"].flatMap({
                mapping($0, "a world", keys: Self.worldKeys)
            })
        else { return }

        if let (width, height) = pair(keys["size"], "[500, 500]"), let width = length(width),
            let height = length(height)
        {
            world.area = Area(.zero, Point(width, height))
        }
        if let range = length(keys["range"], atLeast: 0.01) { world.propagation.range = range }
        if let node = keys["path_loss"] { readPathLoss(node, into: &world.propagation, hasRange: keys["range"] != nil) }
        world.walls = list(keys["walls"]).compactMap(wall)
        if choice(keys["radio"], "radio", among: [("ble", false), ("ideal", true)]) == true {
            forbid("ble", in: keys, because: "does nothing with the ideal radio; remove it")
            world.bluetooth = nil
        } else if let node = keys["ble"] {
            world.bluetooth = bluetooth(node)
        }
        guard let node = keys["contacts"] else { return }
        for key in Self.groundKeys { forbid(key, in: keys, because: Self.tracedAdvice) }
        let trace = environment.broken.isEmpty ? traceFile(node) { ContactTrace(&$0, hosts: radios) } : nil
        if trace?.changes.isEmpty == true {
            report("this file has no contact; it needs lines such as 10 CONN 0 1 up", at: node.position)
        }
        world.contacts = trace?.changes ?? []
        guard let messages = trace?.messages.filter({ $0.time <= environment.end }),
            isWithin(Limit.tracedMessages, messages, "messages before the end", at: \.position)
        else { return }
        tracedSteps = messages.map(step)
    }

    static var tracedAdvice: String { "does nothing beside 'contacts', which says who is in range; remove it" }

    /// Reads the file that the node names, relative to the file that it stands in.
    func traceFile<Value>(_ node: YAMLNode, _ parse: (inout TraceFile) -> Value) -> Value? {
        guard let name = text(node), let readFile else { return nil }
        let path = FilePath(node.position.file).folder.appending(name).text
        environment.files[node.position] = path
        do {
            var file = TraceFile(try SourceText(file: path, contents: try readFile(path)))
            let value = parse(&file)
            (file.errors + file.warnings).forEach(report)
            return file.errors.isEmpty ? value : nil
        } catch let error as Diagnostic {
            report(error)
            return nil
        } catch {
            return fail("\(error); the path is relative to this file", at: node.position)
        }
    }

    /// In metres.
    func length(_ node: YAMLNode?, atLeast least: Double = 0) -> Double? {
        scalar(node) { text throws(ParseError) in
            guard let number = Double(decimal: text) else {
                throw ParseError(
                    "'\(text)' is not a number; write lengths in metres and speeds in metres a second, with no unit")
            }
            guard (least...Point.limit).contains(number) else {
                throw ParseError(
                    "\(text) is not between \(least.text(decimals: 3)) and \(Point.limit.text(decimals: 0))")
            }
            return number
        }
    }

    func point(_ node: YAMLNode?) -> Point? {
        guard let (first, second) = pair(node, "[10, 20]") else { return nil }
        let (x, y) = (length(first, atLeast: -Point.limit), length(second, atLeast: -Point.limit))
        return x.flatMap { x in y.map { Point(x, $0) } }
    }

    private func step(_ message: ContactTrace.Message) -> YAMLNode {
        let (directory, position) = (environment.directory, message.position)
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
        guard let keys = mapping(node, "a path loss", keys: Self.pathLossKeys) else {
            return
        }
        model.exponent = number(keys["exponent"], atLeast: 1) ?? model.exponent
        model.shadowing = measure(keys["shadowing"], .gain, in: 0...20, "0dB and 20dB") ?? 0
        model.threshold = measure(keys["threshold"], .signal, in: -150...0, "-150dBm and 0dBm") ?? model.threshold
        guard !hasRange else {
            return forbid("reference", in: keys, because: "cannot go with 'range', which fixes it; keep one of them")
        }
        let reference = measure(keys["reference"], .signal, in: -150...30, "-150dBm and 30dBm") ?? -59
        model.range = model.stretch(gain: reference - model.threshold)
    }

    private func wall(_ node: YAMLNode) -> Wall? {
        guard let keys = mapping(node, "a wall", keys: Self.wallKeys) else { return nil }
        let (start, end) = (point(require("from", in: keys, "[0, 0]")), point(require("to", in: keys, "[0, 50]")))
        let loss = measure(keys["loss"], .gain, in: 0...1000, "0dB and 1000dB") ?? .infinity
        guard let start, let end else { return nil }
        return start == end
            ? fail("this wall has no length; move one end", at: node.position) : Wall(from: start, to: end, loss: loss)
    }

    private func bluetooth(_ node: YAMLNode) -> Bluetooth {
        var ble = Bluetooth()
        guard let keys = mapping(node, "the settings of ble", keys: Self.bluetoothKeys) else { return ble }
        func read(_ key: String, _ value: inout Interval, _ range: ClosedRange<Double>) {
            let limits = "\(Interval(seconds: range.lowerBound)) and \(Interval(seconds: range.upperBound))"
            value = measure(keys[key], .time, in: range, limits).map(Interval.init(seconds:)) ?? value
        }
        func demand(_ holds: Bool, _ key: String, _ message: String) {
            if !holds { report(message, at: (keys[key] ?? node).position) }
        }
        // The bounds are the standard's.
        read("advertising_interval", &ble.advertisingInterval, 0.02...10.24)
        read("scan_window", &ble.scanWindow, 0.0025...10.24)
        read("scan_interval", &ble.scanInterval, 0.0025...10.24)
        read("setup_time", &ble.setupTime, 0...600)
        read("connection_interval", &ble.connectionInterval, 0.0075...4)
        read("supervision_timeout", &ble.supervisionTimeout, 0.1...32)
        ble.mtu = count(keys["mtu"], in: 23...515) ?? ble.mtu
        ble.packetSize = count(keys["packet_size"], in: 27...251) ?? ble.packetSize
        ble.packetsPerEvent = count(keys["packets_per_event"], in: 1...1000) ?? ble.packetsPerEvent
        ble.linkLimit = count(keys["max_links"], in: 1...1000) ?? ble.linkLimit
        ble.loss = scalar(keys["loss"], Dimension.fraction) ?? 0
        ble.transmitPower = measure(keys["transmit_power"], .power, in: 0...100, "0W and 100W") ?? ble.transmitPower
        ble.receivePower = measure(keys["receive_power"], .power, in: 0...100, "0W and 100W") ?? ble.receivePower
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
