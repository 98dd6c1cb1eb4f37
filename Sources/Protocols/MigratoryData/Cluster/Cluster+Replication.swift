import SquallCore

/// How a publication gets its place in a log, and how the log reaches every member.
extension Cluster {
    /// Takes a publication from one of this member's clients. It is settled once, unless the member is fenced first.
    func publish(_ publication: Publication, _ context: inout Context) {
        var publication = publication
        if !charter.isGuaranteed { publication.qos = .standard }
        let replica = replica(of: publication.subject)
        guard !isKnown(publication.id, in: replica) else { return news.append(.settled(publication, .accepted)) }
        // Long enough to notice a silent coordinator, and to elect another.
        outbox.add(publication, in: replica.group, deadline: context.now + charter.timeout * 2)
        forward(publication, in: replica, &context)
    }

    func forward(_ publication: Publication, in replica: Replica, _ context: inout Context) {
        guard replica.isForwarding, let epoch = replica.currentEpoch else { return }
        guard let leader = replica.leader else { return propose(publication, in: replica, &context) }
        let entry = Entry(message: Message(publication: publication))
        send(Memo(kind: .forward, group: replica.group, epoch: epoch, entry: entry), to: leader, &context)
    }

    /// A memo of another epoch is ignored: its sender learns of the change in other ways.
    func replicate(_ memo: Memo, from peer: Int, in replica: Replica, _ context: inout Context) {
        let office = replica.office?.epoch == memo.epoch ? replica.office : nil
        switch memo.kind {
        case .follow where office != nil:
            office?.holds[peer] = .start
            let transfer = Memo(kind: .transfer, group: replica.group, epoch: memo.epoch)
            ship(replica, after: memo.stamp, endingWith: transfer, to: peer, &context)
        case .transfer:
            let entries = takeParcels(from: peer)
            guard case .following(peer, memo.epoch, _) = replica.role else { break }
            let refill = entries.filter { replica.isIntact || !options.has(.noRefill) || $0.stamp > memo.stamp }
            replica.replaceTail(with: catchUp(replica, with: refill, upTo: memo.stamp, &context))
            replica.isIntact = true
            set(.following(rank: peer, epoch: memo.epoch, isAttached: true), of: replica, &context)
            send(Memo(kind: .hold, group: replica.group, epoch: memo.epoch, stamp: replica.last), to: peer, &context)
        case .forward where office != nil:
            propose(memo.entry.message.publication, in: replica, &context)
        case .propose where replica.isAttached(to: peer, in: memo.epoch):
            replica.tail.append(memo.entry)
            guard charter.isGuaranteed else { return commit(upTo: memo.entry.stamp, in: replica, &context) }
            send(Memo(kind: .hold, group: replica.group, epoch: memo.epoch, stamp: replica.last), to: peer, &context)
        case .hold where office?.holds[peer] != nil:
            office?.holds[peer] = memo.stamp
            commitWhatIsHeld(in: replica, &context)
        case .commit where replica.isAttached(to: peer, in: memo.epoch):
            commit(upTo: memo.stamp, in: replica, &context)
        default:
            break
        }
    }

    /// As coordinator, commits all that a quorum of seeds holds. A standard cluster waits for no copy.
    func commitWhatIsHeld(in replica: Replica, _ context: inout Context) {
        guard let office = replica.office else { return }
        let isHasty = !charter.isGuaranteed || options.has(.ackBeforeReplication)
        let copies = isHasty ? 1 : options.has(.twoCopies) ? min(2, quorum) : quorum
        let holds = ([replica.last] + office.holds[..<charter.seeds].compactMap { $0 }).sorted(by: >)
        guard holds.count >= copies, case let stamp = holds[copies - 1], stamp > replica.archive.committed else {
            return
        }
        if charter.isGuaranteed {
            mesh.send(
                Memo(kind: .commit, group: replica.group, epoch: office.epoch, stamp: stamp), to: office.followers,
                &context)
        }
        commit(upTo: stamp, in: replica, &context)
    }

    /// Sends all of the log that is still known after the stamp, an entry at a time. `end` says how much is committed.
    func ship(_ replica: Replica, after stamp: Stamp, endingWith end: Memo, to peer: Int, _ context: inout Context) {
        for entry in replica.archive.entries(after: stamp, at: context.now) + replica.tail.elements {
            send(Memo(kind: .parcel, group: replica.group, epoch: end.epoch, entry: entry), to: peer, &context)
        }
        var end = end
        end.stamp = replica.archive.committed
        send(end, to: peer, &context)
    }

    func takeParcels(from peer: Int) -> [Entry] {
        defer { parcels[peer] = [] }
        return parcels[peer]
    }

    /// Takes those of a peer's entries that are committed, and returns the others.
    func catchUp(_ replica: Replica, with entries: [Entry], upTo committed: Stamp, _ context: inout Context) -> [Entry]
    {
        guard committed > replica.archive.committed else { return entries.filter { $0.stamp > committed } }
        for entry in entries where entry.stamp <= committed && entry.stamp > replica.archive.committed {
            apply(entry, to: replica, at: context.now)
        }
        replica.archive.advance(to: committed)
        replica.replaceTail(with: Array(replica.tail.elements))
        news.append(.leapt(group: replica.group))
        return entries.filter { $0.stamp > committed }
    }

    private func isKnown(_ id: Publication.ID, in replica: Replica) -> Bool {
        replica.archive.place(of: id) != nil && !options.has(.repeatResends)
    }

    private func propose(_ publication: Publication, in replica: Replica, _ context: inout Context) {
        guard let office = replica.office else { return }
        // One that has been overtaken, as in a member that was frozen, is too late.
        let id = publication.id
        let committed = options.has(.repeatResends) ? nil : replica.archive.numbers[id.publisher]
        guard id.number > office.numbers[id.publisher] ?? committed ?? -1 else { return }
        office.numbers.set(id.number, for: id.publisher)
        let previous = office.heads[publication.subject] ?? replica.archive.head(of: publication.subject)
        let position = publication.qos == .guaranteed ? previous.next(in: office.epoch) : previous
        let entry = Entry(
            message: Message(
                stamp: replica.last.next(in: office.epoch), previous: previous, position: position,
                publication: publication))
        office.heads[publication.subject] = position
        replica.tail.append(entry)
        mesh.send(
            Memo(kind: .propose, group: replica.group, epoch: office.epoch, entry: entry), to: office.followers,
            &context)
        commitWhatIsHeld(in: replica, &context)
    }

    private func commit(upTo stamp: Stamp, in replica: Replica, _ context: inout Context) {
        while replica.tail.elements.first.map({ $0.stamp <= stamp }) == true {
            let entry = replica.tail.removeFirst()
            apply(entry, to: replica, at: context.now)
            guard let office = replica.office, entry.kind == .message else { continue }
            let id = entry.message.publication.id
            if office.numbers[id.publisher] == id.number { office.numbers.remove(id.publisher) }
            for token in contacts.absentees(of: entry.message.publication.subject) {
                news.append(.missed(entry.message, externalToken: token))
            }
        }
    }

    private func apply(_ entry: Entry, to replica: Replica, at now: Instant) {
        // Both sides of a standard cluster that was split may have taken one publication.
        let isRepeat = !charter.isGuaranteed && isKnown(entry.message.publication.id, in: replica)
        replica.archive.add(entry, at: now)
        switch entry.kind {
        case .opening: break
        case .rupture: news.append(.leapt(group: replica.group))
        case .message, .receipt:
            if entry.kind == .message, !isRepeat { news.append(.committed(entry.message, group: replica.group)) }
            if let publication = outbox.remove(entry.message.publication.id) {
                news.append(.settled(publication, .accepted))
            }
        }
    }
}
