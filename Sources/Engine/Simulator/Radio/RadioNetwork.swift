import SquallCore
import SquallModel

/// Every node's radio, and the links between them.
struct RadioNetwork: ~Copyable {
    struct Radio {
        /// Empty while its machine does not use it.
        var service: Bytes = Bytes()
        /// Its node's access link before any `degrade`, or -1 for a node with no radio.
        var originalLink: Int32 = -1
        /// From its Bluetooth settings, which every connection event needs.
        var transmitPower: Double = 0
        var receivePower: Double = 0
        /// The links that it holds an end of.
        var links: [HeldLink] = []
        private(set) var linksAddress: BufferAddress = BufferAddress()
        /// How many of its links have something to send.
        var busyLinks: Int32 = 0
        var isPowered: Bool = true
        /// Whether it advertises and scans, and so whether the idle cost of that is running.
        var isSeeking: Bool = false

        mutating func hold(_ link: HeldLink) {
            links.append(link)
            linksAddress = BufferAddress(of: links)
        }
    }

    /// What only a Bluetooth LE radio has.
    struct Adapter {
        var settings: Bluetooth
        /// The share of a scan interval that had passed when the run began.
        var scanPhase: Double = 0
        /// The neighbour for which it would give up a link.
        var stranger: NodeID?
        /// Whether it is due to look for one.
        var isWatching: Bool = false
    }

    struct Link {
        let serial: UInt32
        var central: End
        var peripheral: End
        /// Whether the machines have been told of it.
        var isInUse: Bool = false
        /// Whether it counts among its radios' busy links.
        var isBusy: Bool = false

        struct End {
            let node: NodeID
            var isOpen: Bool = true
        }

        subscript(side: LinkLayer.Side) -> End {
            get { side == .central ? central : peripheral }
            set { if side == .central { central = newValue } else { peripheral = newValue } }
        }

        func side(of node: NodeID) -> LinkLayer.Side { central.node == node ? .central : .peripheral }
    }

    /// One radio is due to scan while another advertises.
    struct Sighting {
        let scanner: NodeID
        let advertiser: NodeID
        /// When that is due the other way round, which is no sooner.
        let reverse: Instant
    }

    let isIdeal: Bool
    var medium: Medium
    var mobility: Mobility
    var radios: Table<Radio>
    /// Empty with the ideal radio.
    var adapters: Table<Adapter>
    /// The own settings of the radios that are in the background.
    var foregroundSettings: NumberMap<Bluetooth> = NumberMap()
    var links: Slab<Link> = Slab()
    /// In the slots of their links. Empty with the ideal radio.
    var connections: Slab<BluetoothConnection> = Slab()
    var queues: LinkLayer.Queues = Slab()
    var linksMade: UInt32 = 0
    /// Whether any node's access link has ever changed.
    var mayBeDegraded: Bool = false
    /// How many of the connections' next steps have had their state fetched.
    var stepsPrefetched: Int = 0
    var sightings: Slab<Sighting> = Slab()
    /// By the key of a pair: the slot of the sighting that counts.
    var expected: NumberMap<Int32> = NumberMap()
    /// By the key of a pair that has stayed in range since: when it was last given a link.
    var lastLinked: NumberMap<Instant> = NumberMap()

    init(_ world: RadioEnvironment?, nodeCount: Int) {
        let count = world == nil ? 0 : nodeCount
        isIdeal = world?.bluetooth == nil
        medium = Medium(world ?? RadioEnvironment())
        mobility = Mobility(world ?? RadioEnvironment(), nodeCount: count)
        radios = Table(repeating: Radio(), count: count)
        adapters = Table(repeating: Adapter(settings: world?.bluetooth ?? Bluetooth()), count: isIdeal ? 0 : count)
    }

    /// Whether the state of its connections outgrows the cache.
    var isCrowd: Bool { radios.count >= 2048 }

    static func key(_ a: NodeID, _ b: NodeID) -> Int { min(a.index, b.index) << 32 | max(a.index, b.index) }

    func hasRadio(_ node: NodeID) -> Bool { node.index < radios.count && radios[node.index].originalLink >= 0 }

    func linkCount(of node: NodeID) -> Int { hasRadio(node) ? radios[node.index].links.count : 0 }

    func hasRoom(_ node: NodeID) -> Bool {
        isIdeal || radios[node.index].links.count < adapters[node.index].settings.linkLimit
    }

    /// Whether both machines offer the same service.
    func wantLink(_ a: NodeID, _ b: NodeID) -> Bool {
        !radios[a.index].service.isEmpty && radios[a.index].service == radios[b.index].service
    }

    mutating func configure(_ node: NodeID, as settings: Bluetooth) {
        adapters[node.index].settings = settings
        radios[node.index].transmitPower = settings.transmitPower
        radios[node.index].receivePower = settings.receivePower
        medium.allow(for: settings)
    }

    /// Call it whenever a link may have got work, or finished it.
    mutating func setBusy(_ isBusy: Bool, _ slot: Int32) {
        guard isBusy != links[slot].isBusy else { return }
        links[slot].isBusy = isBusy
        let (central, peripheral) = (links[slot].central, links[slot].peripheral)
        if central.isOpen { radios[central.node.index].busyLinks += isBusy ? 1 : -1 }
        if peripheral.isOpen { radios[peripheral.node.index].busyLinks += isBusy ? 1 : -1 }
    }

    /// One that either still holds an end of.
    @inline(__always) func link(between a: NodeID, _ b: NodeID) -> Int32? {
        // The ends of an ideal link come and go together.
        radios[a.index].links.first { $0.peer == b }?.slot
            ?? (isIdeal ? nil : radios[b.index].links.first { $0.peer == a }?.slot)
    }

    /// The peripheral gets no end of a connection that it cannot hear.
    mutating func addLink(central: NodeID, peripheral: NodeID, _ connection: BluetoothConnection?) -> Int32 {
        linksMade &+= 1
        let (isAnswered, interval) = (connection?.isReachable ?? true, connection?.interval ?? .zero)
        let slot = links.insert(
            Link(
                serial: linksMade, central: Link.End(node: central),
                peripheral: Link.End(node: peripheral, isOpen: isAnswered)))
        if let connection {
            let connectionSlot = connections.insert(connection)
            precondition(connectionSlot == slot)
        }
        radios[central.index].hold(HeldLink(slot: slot, peer: peripheral, interval: interval))
        if isAnswered { radios[peripheral.index].hold(HeldLink(slot: slot, peer: central, interval: interval)) }
        return slot
    }

    /// Once both ends are closed.
    mutating func removeLink(_ slot: Int32) -> Link {
        if !isIdeal {
            var connection = connections.remove(slot)
            connection.layer.release(&queues)
        }
        return links.remove(slot)
    }

    /// Where the link is among those that the node holds.
    @inline(__always) func index(of slot: Int32, at node: NodeID) -> Int? {
        radios[node.index].links.firstIndex { $0.slot == slot }
    }

    /// The share of the packets between two radios that is lost whatever else happens.
    func ownLoss(between a: NodeID, _ b: NodeID) -> Double {
        max(adapters[a.index].settings.loss, adapters[b.index].settings.loss)
    }

    @inline(__always) func handle(of slot: Int32, at side: LinkLayer.Side) -> RadioLink {
        RadioLink(slot: slot, serial: links[slot].serial, peer: links[slot][side.other].node)
    }

    /// The node's side of the link, if it still holds that.
    @inline(__always) func side(of node: NodeID, on link: RadioLink) -> LinkLayer.Side? {
        guard links.holds(link.slot), links[link.slot].serial == link.serial else { return nil }
        let side = links[link.slot].side(of: node)
        return links[link.slot][side].isOpen ? side : nil
    }
}
