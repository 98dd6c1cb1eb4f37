import SquallCore

/// How a publication gets its place in a log, and how the log reaches every member.
extension Cluster {
    /// Takes a publication from one of this member's clients. It is settled once, unless the member is fenced first.
    func publish(_ publication: Publication, _ context: inout Context) {
        var publication = publication
        if !configuration.isGuaranteed { publication.qos = .standard }
        let replica = replica(of: publication.subject)
        guard !isKnown(publication.id, in: replica) else { return news.append(.settled(publication, .accepted)) }
        // Long enough to notice a silent coordinator, and to elect another.
        outbox.add(publication, in: replica.group, deadline: context.now + configuration.timeout * 2)
        forward(publication, in: replica, &context)
    }

    func forward(_ publication: Publication, in replica: Replica, _ context: inout Context) {
        guard replica.isForwarding, let epoch = replica.currentEpoch else { return }
        guard let leader = replica.leader else { return propose(publication, in: replica, &context) }
        let entry = Entry(message: Message(publication: publication))
        send(ClusterMessage(kind: .forward, group: replica.group, epoch: epoch, entry: entry), to: leader, &context)
    }

    /// A cluster message of another epoch is ignored: its sender learns of the change in other ways.
    func replicate(_ clusterMessage: ClusterMessage, from peer: Int, in replica: Replica, _ context: inout Context) {
        let coordinatorState = replica.coordinatorState?.epoch == clusterMessage.epoch ? replica.coordinatorState : nil
        switch clusterMessage.kind {
        case .follow where coordinatorState != nil:
            coordinatorState?.holds[peer] = .start
            let transfer = ClusterMessage(kind: .transfer, group: replica.group, epoch: clusterMessage.epoch)
            ship(replica, after: clusterMessage.stamp, endingWith: transfer, to: peer, &context)
        case .transfer:
            let entries = takeParcels(from: peer)
            guard case .following(peer, clusterMessage.epoch, _) = replica.role else { break }
            let refill = entries.filter {
                replica.isIntact || !options.has(.noRefill) || $0.stamp > clusterMessage.stamp
            }
            replica.replaceTail(with: catchUp(replica, with: refill, upTo: clusterMessage.stamp, &context))
            replica.isIntact = true
            set(.following(rank: peer, epoch: clusterMessage.epoch, isAttached: true), of: replica, &context)
            send(
                ClusterMessage(kind: .hold, group: replica.group, epoch: clusterMessage.epoch, stamp: replica.last),
                to: peer, &context)
        case .forward where coordinatorState != nil:
            propose(clusterMessage.entry.message.publication, in: replica, &context)
        case .propose where replica.isAttached(to: peer, in: clusterMessage.epoch):
            replica.tail.append(clusterMessage.entry)
            guard configuration.isGuaranteed else {
                return commit(upTo: clusterMessage.entry.stamp, in: replica, &context)
            }
            send(
                ClusterMessage(kind: .hold, group: replica.group, epoch: clusterMessage.epoch, stamp: replica.last),
                to: peer, &context)
        case .hold where coordinatorState?.holds[peer] != nil:
            coordinatorState?.holds[peer] = clusterMessage.stamp
            commitWhatIsHeld(in: replica, &context)
        case .commit where replica.isAttached(to: peer, in: clusterMessage.epoch):
            commit(upTo: clusterMessage.stamp, in: replica, &context)
        default:
            break
        }
    }

    /// As coordinator, commits all that a quorum of seeds holds. A standard cluster waits for no copy.
    func commitWhatIsHeld(in replica: Replica, _ context: inout Context) {
        guard let coordinatorState = replica.coordinatorState else { return }
        let isHasty = !configuration.isGuaranteed || options.has(.ackBeforeReplication)
        let copies = isHasty ? 1 : options.has(.twoCopies) ? min(2, quorum) : quorum
        guard
            let stamp = coordinatorState.latestStamp(
                heldBy: copies, ofSeeds: configuration.seeds, last: replica.last, after: replica.archive.committed)
        else { return }
        if configuration.isGuaranteed {
            peerLinks.send(
                ClusterMessage(kind: .commit, group: replica.group, epoch: coordinatorState.epoch, stamp: stamp),
                to: coordinatorState.followers,
                &context)
        }
        commit(upTo: stamp, in: replica, &context)
    }

    /// Sends all of the log that is still known after the stamp, an entry at a time. `end` says how much is committed.
    func ship(
        _ replica: Replica, after stamp: Stamp, endingWith end: ClusterMessage, to peer: Int, _ context: inout Context
    ) {
        for entry in replica.archive.entries(after: stamp, at: context.now) + replica.tail.elements {
            send(
                ClusterMessage(kind: .parcel, group: replica.group, epoch: end.epoch, entry: entry), to: peer, &context)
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
        guard let coordinatorState = replica.coordinatorState else { return }
        // One that has been overtaken, as in a member that was frozen, is too late.
        let id = publication.id
        let committed = options.has(.repeatResends) ? nil : replica.archive.numbers[id.publisher]
        guard id.number > coordinatorState.numbers[id.publisher] ?? committed ?? -1 else { return }
        coordinatorState.numbers.set(id.number, for: id.publisher)
        let previous = coordinatorState.heads[publication.subject.key] ?? replica.archive.head(of: publication.subject)
        let position = publication.qos == .guaranteed ? previous.next(in: coordinatorState.epoch) : previous
        let entry = Entry(
            message: Message(
                stamp: replica.last.next(in: coordinatorState.epoch), previous: previous, position: position,
                publication: publication))
        coordinatorState.heads.set(position, for: publication.subject.key)
        replica.tail.append(entry)
        peerLinks.send(
            ClusterMessage(kind: .propose, group: replica.group, epoch: coordinatorState.epoch, entry: entry),
            to: coordinatorState.followers,
            &context)
        commitWhatIsHeld(in: replica, &context)
    }

    private func commit(upTo stamp: Stamp, in replica: Replica, _ context: inout Context) {
        while replica.tail.elements.first.map({ $0.stamp <= stamp }) == true {
            let entry = replica.tail.removeFirst()
            apply(entry, to: replica, at: context.now)
            guard let coordinatorState = replica.coordinatorState, entry.kind == .message else { continue }
            let id = entry.message.publication.id
            if coordinatorState.numbers[id.publisher] == id.number { coordinatorState.numbers.remove(id.publisher) }
            for token in contacts.absentees(of: entry.message.publication.subject) {
                news.append(.missed(entry.message, externalToken: token))
            }
        }
    }

    private func apply(_ entry: Entry, to replica: Replica, at now: Instant) {
        // Both sides of a standard cluster that was split may have taken one publication.
        let isRepeat = !configuration.isGuaranteed && isKnown(entry.message.publication.id, in: replica)
        if replica.archive.add(entry, at: now) { cacheLosses += 1 }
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
