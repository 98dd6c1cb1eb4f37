import SquallCore

/// The nodes of a run, by the names and addresses that programs know them by.
final class Hosts {
    let directory: NodeDirectory
    private var text: String?

    init(_ directory: NodeDirectory) { self.directory = directory }

    /// A member such as `hub.0` is `hub-0`.
    func name(of node: NodeID) -> String { String(directory.name(of: node).map { $0 == "." ? "-" : $0 }) }

    func node(at address: UInt32) -> NodeID? {
        let index = Int(address) - Int(NodeID(0).ipv4)
        return (0..<directory.count).contains(index) ? NodeID(index) : nil
    }

    /// What /etc/hosts holds. A group's own name stands for its first member.
    func file() -> String {
        if let text { return text }
        var lines = ["127.0.0.1 localhost\n"]
        for entry in directory.entries {
            for node in entry.nodes.map(NodeID.init) {
                let group = entry.isNumbered && node.index == entry.nodes.lowerBound ? " " + entry.name : ""
                lines.append("\(node.address) \(name(of: node))\(group)\n")
            }
        }
        text = lines.joined()
        return file()
    }
}
