import SquallCore

extension Topology: PartyDirectory {
    package var hasOnlySimulatedNodes: Bool {
        capture == nil && targets.isEmpty && callers.isEmpty && serversByProxy.isEmpty
    }

    package func party(_ node: NodeID) -> Party {
        let group = directory.locate(node).group
        guard groups[group].role.kind != .proxy else {
            let server = party(firstServer(behind: node))
            return Party(
                node: node, isReal: server.isReal, isPrompt: false, isScripted: server.isScripted, isOneApp: false,
                isProxy: true)
        }
        let peer = realPeer(at: node)
        let hasCPU = groups[group].cpu != nil
        return Party(
            node: node, isReal: peer != nil,
            isPrompt: capture != nil ? !hasCPU && !mayHaveFrozen.contains(node) : peer != nil || !hasCPU,
            isScripted: peer == nil && groups[group].role.isScripted, isOneApp: peer != .anyCaller)
    }

    package func servers(behind node: NodeID) -> [NodeID] { serversByProxy[node] ?? [node] }

    package func isProgram(_ node: NodeID) -> Bool { programs.contains(node) }

    package func nodes(_ role: String, of protocolName: String) -> [NodeID] {
        zip(directory.entries, groups)
            .filter { $1.protocol.name == protocolName && $1.role.name == role }.flatMap { $0.0.nodes.map(NodeID.init) }
    }
}
