import SquallCore
import SquallModel

/// Reads one entry under `nodes`, once all nodes have their names and roles.
///
/// A new key goes into ``keys`` and gets a method of its own, which ``group()`` calls.
struct NodeReader {
    static let keys: [String] = [
        "role", "count", "protocol", "link", "network", "region", "cpu", "options", "defects", "real", "place", "move",
        "ble", "program", "env", "folder",
    ]
    static let cpuKeys: [String] = ["cores", "per_message", "per_send", "per_byte", "per_accept", "per_handshake"]
    private static var largestTabulated: Int { 64 }

    private let reader: ValueReader
    private let traces: TraceLoader
    private let keys: Mapping
    private let name: String
    private let description: ProtocolDescription
    private let role: Role
    private let count: Int

    /// `index` is the entry's place in the directory.
    init(_ keys: Mapping, index: Int, reader: ValueReader, traces: TraceLoader) {
        self.reader = reader
        self.traces = traces
        self.keys = keys
        name = reader.environment.directory.entries[index].name
        description = reader.environment.casting[index].protocol
        role = reader.environment.casting[index].role
        count = reader.environment.directory.entries[index].nodes.count
    }

    /// The first and the last member stand for all.
    private var samples: [Bindings] { [Bindings(index: 0), Bindings(index: count - 1)] }

    func group() -> NodeGroup? {
        reader.variables.subject = name
        let options = options()
        let link = link()
        let network = network()
        let region = region()
        let cpu = cpu()
        let isReal = isReal()
        let movement = MovementReader(reader: reader, traces: traces)
            .movement(keys, of: role, count: count, samples: samples)
        let program = ProgramReader(reader: reader, keys: keys, name: name)
            .program(playing: role, count: count, samples: samples)
        guard let options, let link, let network, let region else { return nil }
        var group = NodeGroup(
            description, role: role, options: options, link: link, region: region, cpu: cpu, isReal: isReal)
        group.network = network
        group.movement = movement
        group.bluetooth = bluetooth()
        group.program = program
        return group
    }

    /// For a value that may differ from member to member, as by `$index`.
    private func forEachMember<Value>(_ read: @escaping @Sendable (ValueReader) -> Value?) -> Deferred<Value>? {
        reader.deferred(samples, at: keys.node.position, read).map(tabulated)
    }

    /// A small group's values are worked out now, since each run asks for them, and its rules do so again.
    private func tabulated<Value>(_ value: Deferred<Value>) -> Deferred<Value> {
        guard !value.isConstant, count <= Self.largestTabulated else { return value }
        let table = (0..<count).map { member in
            Result { () throws(Diagnostic) in try value.value(Bindings(index: member)) }
        }
        return Deferred(value.sample) { bindings throws(Diagnostic) in
            guard let member = bindings.index, table.indices.contains(member) else { return try value.value(bindings) }
            return try table[member].get()
        }
    }

    private func options() -> Deferred<Settings>? {
        let given = keys["options"] ?? YAMLNode(content: .mapping([]), position: keys.node.position)
        guard let options = reader.mapping(given, "the options of a \(role.name)", keys: role.options.map(\.name))
        else { return nil }
        let settings = forEachMember { [keys, role, description] reader in
            let defects = Self.defects(keys["defects"], of: role, reader)
            var settings = SettingsReader(
                reader: reader, protocolName: description.name, isOfProxy: role.kind == .proxy
            )
            .settings(options, fields: role.options)
            settings?.defects = defects
            return settings
        }
        guard let settings else { return nil }
        return tabulated(
            SettingsReader(reader: reader, protocolName: description.name)
                .refusing(settings, from: given, by: role.options, samples: samples))
    }

    /// `none` is there so that a parameter can switch a defect on and off.
    private static func defects(_ node: YAMLNode?, of role: Role, _ reader: ValueReader) -> [String] {
        let choices = (role.defects.map(\.name) + ["none"]).map { ($0, $0) }
        return (node?.items ?? []).compactMap { reader.choice($0, "defect of a \(role.name)", among: choices) }
    }

    private func link() -> Deferred<Link>? {
        guard let node = keys["link"] else { return Deferred(.ideal) }
        return forEachMember { LinkReader(reader: $0).link(node) }
    }

    private func network() -> Deferred<NodeID?>? {
        guard let node = keys["network"] else { return Deferred(nil) }
        return forEachMember { NetworkReader(reader: $0).network(node).map(Optional.some) }
    }

    private func region() -> Deferred<String?>? {
        guard let node = keys["region"] else { return Deferred(nil) }
        return forEachMember { $0.text(node).map(Optional.some) }
    }

    private func bluetooth() -> Deferred<Bluetooth>? {
        guard let node = keys["ble"] else { return nil }
        return forEachMember {
            BluetoothReader(reader: $0).settings(node, over: $0.environment.world?.bluetooth ?? Bluetooth())
        }
    }

    private func cpu() -> CPU? {
        guard let node = keys["cpu"], let keys = reader.mapping(node, "a cpu", keys: Self.cpuKeys) else { return nil }
        var cpu = CPU()
        cpu.cores = reader.count(keys["cores"], in: 1...1024) ?? 1
        cpu.perMessage = reader.interval(keys["per_message"]) ?? .zero
        cpu.perSend = reader.interval(keys["per_send"]) ?? .zero
        cpu.perAccept = reader.interval(keys["per_accept"]) ?? .zero
        cpu.perHandshake = reader.interval(keys["per_handshake"]) ?? .zero
        cpu.secondsPerByte = reader.seconds(keys["per_byte"]) ?? 0
        return cpu
    }

    private func isReal() -> Bool {
        guard reader.flag(keys["real"]) == true else { return false }
        if role.stance == .roams {
            reader.forbid("real", in: keys, because: "is for clients; no real \(role.name) can join a run")
        } else if role.stance != .dials {
            reader.forbid(
                "real", in: keys, because: "is for clients; to put a real \(role.name) here, run with --target")
        }
        reader.forbid("cpu", in: keys, because: "cannot go with 'real', whose work takes real time; remove it")
        return true
    }
}
