/// A node as rules see it.
@usableFromInline package struct Party: Sendable {
    @usableFromInline package let node: NodeID
    /// False for a node that is as late as its scenario makes it: one with a `cpu`, or in a capture one that is frozen.
    @usableFromInline package let isPrompt: Bool
    @usableFromInline package let isScripted: Bool
    /// Whether its connections all come from one application.
    @usableFromInline package let isOneApp: Bool
    /// One for being real, plus two for being a proxy. That is also which of a rule's counters its exercises go to.
    @usableFromInline let nature: UInt8

    package init(node: NodeID, isReal: Bool, isPrompt: Bool, isScripted: Bool, isOneApp: Bool, isProxy: Bool = false) {
        self.node = node
        self.isPrompt = isPrompt
        self.isScripted = isScripted
        self.isOneApp = isOneApp
        nature = (isReal ? 1 : 0) + (isProxy ? 2 : 0)
    }

    /// Another node of the same kind.
    func alike(_ other: NodeID) -> Party {
        Party(
            node: other, isReal: isReal, isPrompt: isPrompt, isScripted: isScripted, isOneApp: isOneApp,
            isProxy: isProxy)
    }

    /// A proxy is real if the servers that it stands for are.
    @inlinable package var isReal: Bool { nature & 1 != 0 }
    /// A proxy only repeats what others said, which is judged on their own connections. It is blamed for nothing.
    @inlinable package var isProxy: Bool { nature & 2 != 0 }
}

/// What a checker may know of a run's nodes. Through this, rules need no knowledge of scenarios.
package protocol PartyDirectory {
    var directory: NodeDirectory { get }
    /// Nil unless the nodes are known from a capture.
    var capture: CaptureRequirements.Knowledge? { get }
    /// If so, the members of a group are all the same kind of party.
    var hasOnlySimulatedNodes: Bool { get }

    func party(_ node: NodeID) -> Party
    /// The nodes of this protocol and role.
    func nodes(_ role: String, of protocolName: String) -> [NodeID]
    func isProgram(_ node: NodeID) -> Bool
    func role(of node: NodeID) -> Role
    func options(of node: NodeID) -> Settings
    /// Those that a proxy leads to, by way of any other proxies. For any other node, itself.
    func servers(behind node: NodeID) -> [NodeID]
}

extension PartyDirectory {
    package func firstServer(behind node: NodeID) -> NodeID {
        role(of: node).kind == .proxy ? servers(behind: node).first ?? node : node
    }
}
