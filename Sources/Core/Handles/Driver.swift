/// What a ``Node`` needs of the run that it is in. Through this, a protocol offers its SDK and knows no engine.
package protocol Driver: AnyObject {
    func perform(_ action: String, _ arguments: [String: Literal], on node: NodeID)
    func listen(to event: String, of node: NodeID, _ callback: @escaping (NodeEvent) -> Void)
    /// Another number each time.
    func nextSerial() -> Int
    /// Nil until the run has begun.
    func inspect<M: Machine, Answer>(_ node: NodeID, _ read: (M, borrowing Context) -> Answer?) -> Answer?
}
