import SquallCore
import SquallParts

/// Which devices have reached the databases that they were told to sync.
///
/// Until one has, nobody knows which documents it is due: that depends on a login, or on what a real server lists.
struct SyncLog {
    /// For each device and database, whether the server has let it in.
    private var devices: OrderedTable<NodeID, OrderedTable<Bytes, Bool>> = OrderedTable()

    mutating func told(_ node: NodeID, toSync database: Bytes) {
        if devices[node]?[database] == nil { set(false, for: database, on: node) }
    }

    mutating func admitted(_ node: NodeID, to database: Bytes) {
        if devices[node]?[database] == false { set(true, for: database, on: node) }
    }

    /// The first of these devices that never got in.
    func straggler(among nodes: NodeSet?) -> (node: NodeID, database: Bytes)? {
        for (node, databases) in zip(devices.keys, devices.values) where nodes?.contains(node) ?? true {
            if let index = databases.values.firstIndex(of: false) { return (node, databases.keys[index]) }
        }
        return nil
    }

    private mutating func set(_ isAdmitted: Bool, for database: Bytes, on node: NodeID) {
        var databases = devices[node] ?? OrderedTable()
        databases.set(isAdmitted, for: database.compacted)
        devices.set(databases, for: node)
    }
}
