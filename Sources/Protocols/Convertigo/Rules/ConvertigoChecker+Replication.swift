import SquallCodecs
import SquallCore
import SquallWeb

/// The rules that are judged from a replication's requests and answers.
extension ConvertigoChecker {
    mutating func judgeCheckpoint(of route: Route, on slot: Int, _ context: inout RuleContext) {
        // Only a simulated client says what it has stored.
        guard let owed = arrears.removeValue(forKey: slot), let set = set(of: route, on: slot, context),
            let copy = set.copies[tracker.party(.client, on: slot).node]
        else { return }
        func isUnstored(_ row: ChangesReply.Row, listedAt time: Instant) -> Bool {
            let document = set.number(of: row.id)
            // What the server has since replaced or hidden could not be fetched, even if it is back by now.
            guard set.source.entries[document]?.since ?? .start <= time else { return false }
            return row.leaves.contains {
                !set.ancestry.finds($0, in: copy[document]) && set.source[document]?.revisions.contains($0) != false
            } && set.may(copy.reader, read: document)
        }
        let unstored = owed.listings.compactMap { rows, time in rows.first { isUnstored($0, listedAt: time) } }
        let id = unstored.first?.id ?? owed.unsent.keys.min()
        tracker.check(
            id == nil, ConvertigoRule.checkpointBehind, by: .client,
            "saved a checkpoint before '\(id ?? "")' was stored",
            on: slot,
            &context)
    }

    mutating func judge(
        replication response: HTTPResponse, to request: HTTPRequest, _ route: Route, on slot: Int,
        _ context: inout RuleContext
    ) {
        let isWrite = route.kind == .bulkDocs || route.kind == .document && request.method == "PUT"
        let isTaken = isWrite && judge(write: response, to: request, route, on: slot, &context)
        judgeAccess(response, route, tookWrite: isTaken, on: slot, &context)
        guard response.status == 200 else { return }
        let reading = route.kind == .changes ? response.plainBody.flatMap { listings.read($0) } : nil
        if let reading, let since = (request.queryValue("since") ?? "0").unsigned(),
            request.queryValue("descending") != "true"
        {
            judge(reading, since: since, on: slot, &context)
        }
        guard let set = set(of: route, on: slot, context), let copy = set.copies[tracker.party(.client, on: slot).node]
        else { return }
        if let listing = reading?.listing {
            copy.reader = response.sessionProof.flatMap { users[$0] }
            if tracker.party(.server, on: slot).isReal { set.take(listing, &context) }
            arrears[slot, default: UnstoredChanges()].listings.append((listing.rows, context.now))
        }
        guard route.kind == .revsDiff, let shortfalls = try? MissingRevisions.all(in: response.body) else { return }
        for shortfall in shortfalls where !shortfall.missing.isEmpty {
            arrears[slot, default: UnstoredChanges()].unsent[shortfall.id] = shortfall.missing
        }
    }

    private func judge(_ reading: ListingMemo.Reading, since: Int, on slot: Int, _ context: inout RuleContext) {
        // A sequence beyond the database's last is from an earlier life of it, and counts as none.
        guard let last = reading.listing.lastSequence.integer, last >= since else { return }
        let old = reading.listing.rows.first { $0.sequence.map { $0 <= since } ?? false }
        let flaw =
            old.map { "'\($0.id)', which has not changed since \(since)" } ?? reading.repeated.map { "'\($0)' twice" }
        tracker.check(flaw == nil, ConvertigoRule.changes, by: .server, "listed \(flaw ?? "")", on: slot, &context)
    }

    private func set(of route: Route, on slot: Int, _ context: borrowing RuleContext) -> ReplicaSet? {
        databases.knownSet(named: route.subject, at: context.server(at: tracker.party(.server, on: slot).node))
    }

    /// Returns whether the server says that it took any revision.
    private mutating func judge(
        write response: HTTPResponse, to request: HTTPRequest, _ route: Route, on slot: Int,
        _ context: inout RuleContext
    ) -> Bool {
        guard response.isSuccess || response.status == 412, let request = try? request.inflated() else { return false }
        let (client, server) = (tracker.party(.client, on: slot), tracker.party(.server, on: slot))
        let documents = Self.documents(in: Multipart.Part(request))
        if documents.contains(where: { $0["_attachments"]?.members?.contains { $0.value["stub"] != nil } == true }) {
            tracker.check(
                response.isSuccess, ConvertigoRule.stubs, by: .client, "sent a stub that stands for nothing", on: slot,
                &context
            )
        }
        guard response.isSuccess else { return false }
        let results = (try? JSON(parsing: response.body))?.elements ?? []
        let refused = Set(results.filter { $0["error"] != nil }.compactMap { $0["id"]?.string })
        let set = set(of: route, on: slot, context)
        for document in documents {
            guard let id = document["_id"]?.string, let revision = try? Revision(parsing: document["_rev"]?.string),
                let set
            else { continue }
            guard !refused.contains(id) else {
                if let copy = set.copies[client.node] { set.refuse(id, of: copy, &context) }
                continue
            }
            let rest = arrears[slot]?.unsent[id]?.filter { $0 != revision }
            arrears[slot]?.unsent[id] = rest?.isEmpty == true ? nil : rest
            if server.isReal {
                set.acknowledged.set(revision.compacted, for: set.number(of: id))
            }
            guard !server.isReal, !server.isScripted else { continue }
            tracker.check(
                set.ancestry.finds(revision, in: set.source[set.number(of: id)]), ConvertigoRule.writeKept, by: .server,
                "acknowledged \(revision.text) of '\(id)' without storing it", on: slot, &context)
        }
        return results.contains { $0["error"] == nil }
            || documents.contains { !refused.contains($0["_id"]?.string ?? "") }
    }

    mutating func judgeAccess(
        _ response: HTTPResponse, _ route: Route, tookWrite: Bool, on slot: Int, _ context: inout RuleContext
    ) {
        guard route.base != nil, let options = options(ofServerOn: slot, context),
            let access = options.access(to: route.subject),
            access != .open
        else { return }
        let proof = response.sessionProof
        if proof == nil {
            tracker.check(
                !tookWrite && (access == .anonymous || !response.isSuccess), ConvertigoRule.needsLogin, by: .server,
                "served \(route.kind.rawValue) to a session without a user", on: slot, &context)
        }
        let user = proof.flatMap { users[$0] }
        guard response.isSuccess, (proof == nil) == (user == nil), route.kind != .attachment, route.kind != .checkpoint,
            AccessList.mayRestrict(response.body)
        else { return }
        let leaked = Self.documents(in: Multipart.Part(response)).first {
            !options.accessList.lets(user, read: $0)
        }
        tracker.check(
            leaked == nil, ConvertigoRule.mayRead, by: .server,
            "gave '\(leaked?["_id"]?.json.text ?? "")' to \(user?.text ?? "a session without a user")", on: slot,
            &context)
    }

    /// The revisions in a message, wherever its kind of reply puts them.
    private static func documents(in part: Multipart.Part, depth: Int = 2) -> [JSONView] {
        guard depth > 0, let parts = try? part.parts() else {
            var documents: [JSONView] = []
            func walk(_ value: JSONView) {
                if value["_id"] != nil { return documents.append(value) }
                if let elements = value.elements { for element in elements { walk(element) } }
                if let members = value.members { for member in members { walk(member.value) } }
            }
            if let whole = try? JSONView(parsing: part.body) { walk(whole) }
            return documents
        }
        // After the first, the parts of a document are its attachments.
        return parts.prefix(part.headers.mediaType == "multipart/related" ? 1 : .max).flatMap {
            documents(in: $0, depth: depth - 1)
        }
    }
}
