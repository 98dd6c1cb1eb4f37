import SquallCore

/// Which application has had which address, such as a socket's id. Most runs never ask, so it is indexed only if one does.
struct AddressBook {
    private var unindexed: [(address: UInt64, app: App)] = []
    private var apps: NumberMap<App> = NumberMap()

    mutating func add(_ app: App, as address: UInt64) { unindexed.append((address, app)) }

    mutating func app(at address: UInt64) -> App? {
        for (address, app) in unindexed { apps.set(app, for: Int(truncatingIfNeeded: address)) }
        unindexed.removeAll()
        return apps[Int(truncatingIfNeeded: address)]
    }
}
