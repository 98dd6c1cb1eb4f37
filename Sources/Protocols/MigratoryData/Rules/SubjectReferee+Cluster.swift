import SquallCore
import SquallParts

/// What members tell each other, and whether all that they tell their clients makes one history.
extension SubjectReferee {
    mutating func read(memo body: Bytes, from side: Side, on slot: Int, _ court: inout Court) {
        let sender = server(at: wiretap.party(side, on: slot).node, court)
        let receiver = server(at: wiretap.party(side.other, on: slot).node, court)
        var memo = Memo()
        guard (try? memo.fill(from: body)) != nil, let charter = sender.cluster.charter else { return }
        let (cluster, term) = (sender.cluster, ClusterView.Term(group: memo.group, epoch: memo.epoch))

        switch memo.kind {
        case .hold: cluster.holds[memo.group][sender.rank] = max(cluster.holds[memo.group][sender.rank], memo.stamp)
        case .parcel where memo.entry.kind == .rupture:
            cluster.ruptures[memo.group] = max(cluster.ruptures[memo.group], memo.entry.stamp.epoch)
        case .grant: cluster.grants[term, default: []].append((sender.rank, receiver.rank))
        case .lead where cluster.coordinators[term] != sender.rank:
            let place = "group \(memo.group) in epoch \(memo.epoch)"
            let rival = cluster.coordinators.updateValue(sender.rank, forKey: term)
            check(
                rival == nil, .oneCoordinator, by: side, "coordinates \(place), as member \(rival ?? 0) does", on: slot,
                &court)
            guard cluster.isReplicated else { break }
            let votes =
                1
                + Set(
                    cluster.grants[term, default: []].filter { $0.to == sender.rank && $0.from < charter.seeds }.map(
                        \.from)
                ).count
            check(
                votes >= charter.majority, .elected, by: side,
                "coordinates \(place) with \(votes.of("vote")) of \(charter.seeds)", on: slot, &court)
        default: break
        }
    }

    /// The server has acknowledged or delivered a guaranteed message.
    mutating func record(
        _ message: ClusterView.Subject.Known, of name: Bytes, in session: SessionView, _ court: inout Court
    ) {
        let (cluster, slot) = (session.server.cluster, session.slot)
        let subject = cluster.subject(name)
        let index = subject.known.partitionPoint { $0.position >= message.position }
        if index < subject.known.count, subject.known[index].position == message.position {
            let known = subject.known[index]
            let isSame =
                known.id == message.id && known.previous ?? message.previous == message.previous ?? known.previous
            check(isSame, .order, "gave \(message.position) of \(name) to two different messages", on: slot, &court)
            guard isSame, known.previous == nil, message.previous != nil else { return }
            subject.known[index].previous = message.previous
        } else {
            subject.known.insert(message, at: index)
            checkFirstSighting(of: message, in: subject, of: cluster, on: slot, &court)
        }
        for later in [index, index + 1] where later > 0 && later < subject.known.count {
            guard let previous = subject.known[later].previous, case let skipped = subject.known[later - 1].position
            else { continue }
            check(
                previous >= skipped || subject.known[later].position.epoch < cluster.ruptures[subject.group], .handOver,
                "went on from \(previous) of \(name), as if \(skipped) had not been acknowledged or delivered",
                on: slot, &court)
        }
    }

    private func checkFirstSighting(
        of message: ClusterView.Subject.Known, in subject: ClusterView.Subject, of cluster: ClusterView, on slot: Int,
        _ court: inout Court
    ) {
        if cluster.isReplicated, let charter = cluster.charter {
            let copies = cluster.copies(of: message.stamp, in: subject.group)
            check(
                copies >= charter.majority, .majority,
                "let \(message.position) of \(subject.name) out while \(copies) of \(charter.seeds) seeds held it",
                on: slot, &court)
        }
        // The ruptures of a lone server, or of a real one, are not on the wire.
        let rupture =
            cluster.isReplicated && cluster.holds[0].count > 1
            ? cluster.ruptures[subject.group] : message.position.epoch
        let earlier = cluster.positions.updateValue((message.position, court.now), forKey: message.id)
        let isExcused =
            earlier.map {
                cluster.charter == nil || court.now - $0.seen > Archive.Limits.receipts / 2
                    || min($0.position.epoch, message.position.epoch) < rupture
            } ?? true
        check(
            isExcused, .publishedOnce,
            "put one publication at both \(earlier?.position ?? .start) and \(message.position) of \(subject.name)",
            on: slot, &court)
    }
}
