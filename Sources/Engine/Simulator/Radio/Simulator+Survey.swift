import SquallCore
import SquallModel

/// How the radios stand now, for a map.
extension Simulator {
    /// Nil where a trace of contacts stands in for places.
    package func place(of node: NodeID) -> Point? { air.mobility.place(of: node, at: now) }

    package func isRadioDown(_ node: NodeID) -> Bool {
        isCrashed(node) || !isPowered(node) || !air.mobility.isPresent(node, at: now)
    }

    /// The far ends of the links that the node made, and that both ends still hold.
    package func peripherals(of node: NodeID) -> [NodeID] {
        air.radios[node.index].links.map { air.links[$0.slot] }
            .filter { $0.central.node == node && $0.isInUse && $0.peripheral.isOpen }.map(\.peripheral.node)
    }
}
