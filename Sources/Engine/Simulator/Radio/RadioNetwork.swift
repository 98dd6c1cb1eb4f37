import SquallCore
import SquallModel

/// Every node's radio, and the links between them.
struct RadioNetwork: ~Copyable {
    struct Radio {
        /// Empty while its machine does not use it.
        var service: Bytes = Bytes()
        /// The links that it holds an end of.
        var links: [Int32] = []
        /// Its node's access link before any `degrade`, or -1 for a node with no radio.
        var originalLink: Int32 = -1
        var isPowered: Bool = true
        /// Whether the idle cost of advertising and scanning is running.
        var isSeeking: Bool = false
    }

    struct Link {
        let serial: UInt32
        var central: End
        var peripheral: End
        /// Whether the machines have been told of it.
        var isInUse: Bool = false
        /// Nil with the ideal radio.
        let connection: BluetoothConnection?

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

    /// One radio is due to hear another's advertising.
    struct Sighting {
        let scanner: NodeID
        let advertiser: NodeID
        /// False if it is only time to look further ahead.
        let isHeard: Bool
    }

    let bluetooth: Bluetooth?
    var mobility: Mobility
    var radios: Table<Radio>
    var links: Slab<Link> = Slab()
    var linksMade: UInt32 = 0
    var sightings: Slab<Sighting> = Slab()
    /// By the key of a pair: the slot of the sighting that counts.
    var expected: NumberMap<Int32> = NumberMap()

    init(_ world: RadioEnvironment?, nodeCount: Int) {
        let count = world == nil ? 0 : nodeCount
        bluetooth = world?.bluetooth
        mobility = Mobility(world ?? RadioEnvironment(), nodeCount: count)
        radios = Table(repeating: Radio(), count: count)
    }

    static func key(_ a: NodeID, _ b: NodeID) -> Int { min(a.index, b.index) << 32 | max(a.index, b.index) }

    func hasRadio(_ node: NodeID) -> Bool { node.index < radios.count && radios[node.index].originalLink >= 0 }

    func linkCount(of node: NodeID) -> Int { hasRadio(node) ? radios[node.index].links.count : 0 }

    func hasRoom(_ node: NodeID) -> Bool { radios[node.index].links.count < bluetooth?.linkLimit ?? .max }

    /// One that either still holds an end of.
    func link(between a: NodeID, _ b: NodeID) -> Int32? {
        radios[a.index].links.first { peer(of: a, on: $0) == b }
            ?? radios[b.index].links.first { peer(of: b, on: $0) == a }
    }

    func peer(of node: NodeID, on slot: Int32) -> NodeID { links[slot][links[slot].side(of: node).other].node }

    func handle(of slot: Int32, at side: LinkLayer.Side) -> RadioLink {
        RadioLink(slot: slot, serial: links[slot].serial, peer: links[slot][side.other].node)
    }

    /// The node's side of the link, if it still holds that.
    @inline(__always) func side(of node: NodeID, on link: RadioLink) -> LinkLayer.Side? {
        guard links.holds(link.slot), links[link.slot].serial == link.serial else { return nil }
        let side = links[link.slot].side(of: node)
        return links[link.slot][side].isOpen ? side : nil
    }
}
