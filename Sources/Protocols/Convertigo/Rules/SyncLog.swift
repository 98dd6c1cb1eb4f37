import SquallCore
import SquallWeb

/// Which devices have reached the databases that they were told to sync.
///
/// Until one has, nobody knows which documents it is due: that depends on a login, or on what a real server lists.
struct SyncLog {
    private enum Progress {
        case unreached
        /// It has been there, but has since been told to call the server and sync again, which may change its user.
        case toldAgain
        case reached
    }

    private var devices: OrderedTable<NodeID, OrderedTable<Bytes, Progress>> = OrderedTable()

    mutating func told(_ node: NodeID, toSync database: Bytes, afterCall: Bool) {
        switch devices[node]?[database] {
        case nil: set(.unreached, for: database, on: node)
        case .reached where afterCall: set(.toldAgain, for: database, on: node)
        default: break
        }
    }

    mutating func admitted(_ node: NodeID, to database: Bytes) {
        if devices[node]?[database] ?? .reached != .reached { set(.reached, for: database, on: node) }
    }

    /// The first of these devices that has not got in. For one that had before, that matters only if `needsLogin` says so.
    func straggler(among nodes: NodeSet?, needsLogin: (NodeID, Bytes) -> Bool) -> (node: NodeID, database: Bytes)? {
        for (node, databases) in zip(devices.keys, devices.values) where nodes?.contains(node) ?? true {
            for (name, progress) in zip(databases.keys, databases.values)
            where progress == .unreached || progress == .toldAgain && needsLogin(node, name) {
                return (node, name)
            }
        }
        return nil
    }

    private mutating func set(_ progress: Progress, for database: Bytes, on node: NodeID) {
        if devices.position(of: node) == nil { devices.set(OrderedTable(), for: node) }
        devices.update(node) { $0.set(progress, for: database.compacted) }
    }
}
