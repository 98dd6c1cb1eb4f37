import SquallCodecs
import SquallCore

extension Convertigo {
    /// One write to a local database.
    public struct Change: Hashable, Sendable {
        /// Of the document.
        public let id: String
        /// The revision that was stored.
        public let revisionID: String
        /// Whether a replication brought it.
        public let isExternal: Bool
        /// Whether it is now the document's winning revision.
        public let isCurrentRevision: Bool
        /// Whether the document now has revisions in conflict.
        public let isConflict: Bool
    }
}

extension Node<Convertigo.Client> {
    /// Calls back with each batch of writes to a local database. An empty name means the default one.
    @discardableResult public func addFullSyncChangeListener(
        _ database: String = "", _ callback: @escaping ([Convertigo.Change]) -> Void
    ) -> BindingID {
        addChangeListener(to: database) { text in
            let batch = (try? JSON(parsing: Bytes(text))) ?? .null
            callback(
                (batch["changes"]?.elements ?? []).map {
                    Convertigo.Change(
                        id: $0["id"]?.text.text ?? "", revisionID: $0["revisionId"]?.text.text ?? "",
                        isExternal: batch["isExternal"] == .bool(true),
                        isCurrentRevision: $0["isCurrentRevision"] == .bool(true),
                        isConflict: $0["isConflict"] == .bool(true))
                })
        }
    }

    /// The same, with each batch as the JSON text that the SDK gives.
    @discardableResult public func addChangeListener(
        to database: String, _ callback: @escaping (_ changes: String) -> Void
    ) -> BindingID {
        let name = "listener \(driver.nextSerial())"
        let id = listen(to: ClientEvent.changes, where: "listener", is: name) { callback($0["data"]) }
        let arguments: [String: Value] = ["database": .text(database), "listener": .text(name)]
        call("add_listener", arguments)
        changeListeners.add(id, to: database, event: nil) {
            stopListening(id)
            call("remove_listener", arguments)
        }
        return id
    }

    /// Removes a listener of the database that it was added to.
    public func removeFullSyncChangeListener(_ database: String = "", _ id: BindingID) {
        changeListeners.remove(id, from: database)
    }

    private var changeListeners: BindingList<String> { companion(BindingList.init) }
}
