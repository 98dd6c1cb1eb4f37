/// A node as rules see it.
@usableFromInline package struct Party: Sendable {
    @usableFromInline package let node: NodeID
    @usableFromInline package let isReal: Bool
    /// False for a node that is as late as its scenario makes it: one with a `cpu`, or in a capture one that is frozen.
    @usableFromInline package let isPrompt: Bool
    @usableFromInline package let isScripted: Bool
    /// Whether its connections all come from one application.
    @usableFromInline package let isOneApp: Bool

    @inlinable package init(node: NodeID, isReal: Bool, isPrompt: Bool, isScripted: Bool, isOneApp: Bool) {
        self.node = node
        self.isReal = isReal
        self.isPrompt = isPrompt
        self.isScripted = isScripted
        self.isOneApp = isOneApp
    }
}

/// What a checker may know of a run's nodes. Through this, rules need no knowledge of scenarios.
package protocol PartyDirectory {
    var directory: NodeDirectory { get }
    /// Nil unless the nodes are known from a capture.
    var capture: CaptureRequirements.Knowledge? { get }

    func party(_ node: NodeID) -> Party
    /// The nodes of this protocol and role.
    func nodes(_ role: String, of protocolName: String) -> [NodeID]
    func isProgram(_ node: NodeID) -> Bool
    func role(of node: NodeID) -> Role
    func options(of node: NodeID) -> Settings
}
