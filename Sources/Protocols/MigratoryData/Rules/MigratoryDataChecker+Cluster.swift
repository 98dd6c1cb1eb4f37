import SquallCore
import SquallWeb

/// What members tell each other, and whether all that they tell their clients makes one history.
extension MigratoryDataChecker {
    mutating func read(clusterMessage body: Bytes, from side: Side, on slot: Int, _ context: inout RuleContext) {
        // Most are heartbeats and the like, which tell an observer nothing.
        var reader = BinaryReader(body)
        switch reader.read(ClusterMessage.Kind.self) {
        case .hold, .parcel, .grant, .lead: break
        default: return
        }
        let sender = server(at: tracker.party(side, on: slot).node, context)
        let receiver = server(at: tracker.party(side.other, on: slot).node, context)
        var clusterMessage = ClusterMessage()
        guard (try? clusterMessage.fill(from: body)) != nil, let configuration = sender.cluster.configuration else {
            return
        }
        let (cluster, term) = (
            sender.cluster, ClusterView.Term(group: clusterMessage.group, epoch: clusterMessage.epoch)
        )

        switch clusterMessage.kind {
        case .hold:
            cluster.holds[clusterMessage.group][sender.rank] = max(
                cluster.holds[clusterMessage.group][sender.rank], clusterMessage.stamp)
        case .parcel where clusterMessage.entry.kind == .rupture:
            cluster.ruptures[clusterMessage.group] = max(
                cluster.ruptures[clusterMessage.group], clusterMessage.entry.stamp.epoch)
        case .grant: cluster.grants[term, default: []].append((sender.rank, receiver.rank))
        case .lead where cluster.coordinators[term] != sender.rank:
            let place = "group \(clusterMessage.group) in epoch \(clusterMessage.epoch)"
            let rival = cluster.coordinators.updateValue(sender.rank, forKey: term)
            check(
                rival == nil, .oneCoordinator, by: side, "coordinates \(place), as member \(rival ?? 0) does", on: slot,
                &context)
            guard cluster.isReplicated else { break }
            let votes =
                1
                + Set(
                    cluster.grants[term, default: []].filter { $0.to == sender.rank && $0.from < configuration.seeds }
                        .map(
                            \.from)
                ).count
            check(
                votes >= configuration.majority, .elected, by: side,
                "coordinates \(place) with \(votes.of("vote")) of \(configuration.seeds)", on: slot, &context)
        default: break
        }
    }

    /// The server has acknowledged or delivered a guaranteed message.
    mutating func record(
        _ message: ClusterView.Subject.Known, of name: Bytes, in session: SessionView, _ context: inout RuleContext
    ) {
        let (cluster, slot) = (session.server.cluster, session.slot)
        let subject = cluster.subject(name)
        let index = subject.known.partitionPoint { $0.position >= message.position }
        if index < subject.known.count, subject.known[index].position == message.position {
            let known = subject.known[index]
            let isSame =
                known.id == message.id && known.previous ?? message.previous == message.previous ?? known.previous
            check(isSame, .order, "gave \(message.position) of \(name) to two different messages", on: slot, &context)
            guard isSame, known.previous == nil, message.previous != nil else { return }
            subject.known[index].previous = message.previous
        } else {
            subject.known.insert(message, at: index)
            checkFirstObservation(of: message, in: subject, of: cluster, on: slot, &context)
        }
        for later in [index, index + 1] where later > 0 && later < subject.known.count {
            guard let previous = subject.known[later].previous, case let skipped = subject.known[later - 1].position
            else { continue }
            check(
                previous >= skipped || subject.known[later].position.epoch < cluster.ruptures[subject.group], .handOver,
                "went on from \(previous) of \(name), as if \(skipped) had not been acknowledged or delivered",
                on: slot, &context)
        }
    }

    private func checkFirstObservation(
        of message: ClusterView.Subject.Known, in subject: ClusterView.Subject, of cluster: ClusterView, on slot: Int,
        _ context: inout RuleContext
    ) {
        if cluster.isReplicated, let configuration = cluster.configuration {
            let copies = cluster.copies(of: message.stamp, in: subject.group)
            check(
                copies >= configuration.majority, .majority,
                "let \(message.position) of \(subject.name) out while \(copies) of \(configuration.seeds) seeds held it",
                on: slot, &context)
        }
        // The ruptures of a lone server, or of a real one, are not on the wire.
        let rupture =
            cluster.isReplicated && cluster.holds[0].count > 1
            ? cluster.ruptures[subject.group] : message.position.epoch
        let earlier = cluster.positions[message.id.key]
        cluster.positions.set((message.position, context.now), for: message.id.key)
        let isExcused =
            earlier.map {
                cluster.configuration == nil || context.now - $0.seen > Archive.Limits.receipts / 2
                    || min($0.position.epoch, message.position.epoch) < rupture
            } ?? true
        check(
            isExcused, .publishedOnce,
            "put one publication at both \(earlier?.position ?? .start) and \(message.position) of \(subject.name)",
            on: slot, &context)
    }
}
