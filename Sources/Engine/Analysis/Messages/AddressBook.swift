import SquallCore

/// Which application has had which address, such as a socket's id. Most runs never ask, so it is indexed only if one does.
struct AddressBook {
    private var unindexed: [(address: UInt64, app: App)] = []
    private var apps: NumberMap<App> = NumberMap()
    private var latest: [App: UInt64] = [:]

    mutating func add(_ app: App, as address: UInt64) { unindexed.append((address, app)) }

    /// An address that is not `isCurrent` is that of an earlier connection.
    mutating func holder(of address: UInt64) -> (app: App, isCurrent: Bool)? {
        for (address, app) in unindexed {
            apps.set(app, for: Int(truncatingIfNeeded: address))
            latest[app] = address
        }
        unindexed.removeAll()
        return apps[Int(truncatingIfNeeded: address)].map { ($0, latest[$0] == address) }
    }
}
