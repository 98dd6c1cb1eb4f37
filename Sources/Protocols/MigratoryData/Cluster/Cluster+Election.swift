import SquallCore

/// How a group gets its coordinator, and loses it.
extension Cluster {
    /// Bids if that is due, and returns when to look again.
    func campaign(for replica: Replica, _ context: inout Context) -> Instant {
        guard case .vacant(let since, let calm) = replica.role, rank < configuration.seeds,
            liveSeeds.count + 1 >= quorum
        else { return .never }
        // The seeds take turns, so that bids seldom clash.
        let own = standing(of: rank, for: replica)
        let turn = liveSeeds.count { standing(of: $0, for: replica) < own }
        let due = max(max(since, formed) + configuration.heartbeat * turn, calm)
        guard due <= context.now else { return due }
        bid(for: replica, since: since, &context)
        return campaign(for: replica, &context)
    }

    func vote(on claim: ClusterMessage, from peer: Int, in replica: Replica, _ context: inout Context) {
        // A coordinator that this member can hear is not to be unseated by one that cannot, nor a slow bid by a later one.
        var isTaken = replica.coordinatorState != nil || replica.leader ?? peer != peer
        if case .bidding = replica.role, rank < peer { isTaken = true }
        guard !isTaken, claim.epoch > promises[replica.group] || options.has(.reuseEpoch) else {
            return refuse(claim.epoch, of: peer, in: replica, &context)
        }
        promises[replica.group] = claim.epoch
        set(.following(rank: peer, epoch: claim.epoch, isAttached: false), of: replica, &context)
        let grant = ClusterMessage(kind: .grant, group: replica.group, epoch: claim.epoch, isIntact: replica.isIntact)
        ship(replica, after: claim.stamp, endingWith: grant, to: peer, &context)
    }

    func count(_ answer: ClusterMessage, from peer: Int, in replica: Replica, _ context: inout Context) {
        let entries = answer.kind == .grant ? takeParcels(from: peer) : []
        replica.highestEpoch = max(replica.highestEpoch, answer.count)
        if let coordinatorState = replica.coordinatorState, answer.count > coordinatorState.epoch {
            return resign(replica, &context)
        }
        guard case .bidding(var bid, let since) = replica.role, bid.epoch == answer.epoch, bid.awaited.contains(peer)
        else { return }
        bid.awaited.removeAll { $0 == peer }
        if answer.kind == .grant {
            (bid.grants, bid.intactGrants) = (bid.grants + 1, bid.intactGrants + (answer.isIntact ? 1 : 0))
            let tail = options.has(.noHandover) ? [] : catchUp(replica, with: entries, upTo: answer.stamp, &context)
            let last = max(tail.last?.stamp ?? .start, answer.stamp)
            if last > bid.best.last { bid.best = (last, tail) }
        } else {
            bid.wasRefused = true
        }
        tally(bid, since: since, in: replica, &context)
    }

    func follow(_ peer: Int, epoch: Int, in replica: Replica, _ context: inout Context) {
        // Two coordinators have one epoch only where they have gone on alone. Then one has to bid again.
        if replica.coordinatorState?.epoch == epoch {
            return rank < peer ? () : resign(replica, successor: peer, &context)
        }
        guard epoch >= promises[replica.group] else { return refuse(epoch, of: peer, in: replica, &context) }
        promises[replica.group] = epoch
        if replica.coordinatorState != nil { resign(replica, &context) }
        if case .following(let old, let oldEpoch, _) = replica.role, old != peer {
            refuse(oldEpoch, of: old, in: replica, &context)
        }
        set(.following(rank: peer, epoch: epoch, isAttached: false), of: replica, &context)
        send(
            ClusterMessage(kind: .follow, group: replica.group, epoch: epoch, stamp: replica.archive.committed),
            to: peer,
            &context)
    }

    func succeed(_ peer: Int, _ resignation: ClusterMessage, in replica: Replica, _ context: inout Context) {
        let isHeir = resignation.count == rank
        if isHeir, replica.coordinatorState?.epoch == resignation.epoch { resign(replica, &context) }
        guard replica.leader == peer else { return }
        if isHeir { return bid(for: replica, since: context.now, &context) }
        let calm = context.now + (resignation.count == peer ? .zero : configuration.timeout)
        set(.vacant(since: context.now, calm: calm), of: replica, &context)
    }

    func lose(_ peer: Int, in replica: Replica, _ context: inout Context) {
        switch replica.role {
        case .following(peer, _, _):
            set(.vacant(since: context.now, calm: context.now), of: replica, &context)
        case .bidding(var bid, let since):
            bid.awaited.removeAll { $0 == peer }
            tally(bid, since: since, in: replica, &context)
        case .leading(let coordinatorState):
            coordinatorState.holds[peer] = nil
            if liveSeeds.count + 1 < quorum {
                resign(replica, &context)
            } else {
                commitWhatIsHeld(in: replica, &context)
            }
        case .vacant(let since, _):
            // It may have been waiting for this peer to take over.
            set(.vacant(since: since, calm: context.now), of: replica, &context)
        case .following:
            break
        }
    }

    /// Once the links have been steady for a while, a group goes to its favourite. That spreads the groups again after
    /// a restart, and moves them to a member that all can reach when two cannot reach each other.
    func handOverIfDue(_ replica: Replica, _ context: inout Context) {
        guard let coordinatorState = replica.coordinatorState, context.now - shifted >= configuration.heartbeat * 2,
            let heir = liveSeeds.min(by: { standing(of: $0, for: replica) < standing(of: $1, for: replica) }),
            standing(of: heir, for: replica) < standing(of: rank, for: replica),
            coordinatorState.holds[heir]?.epoch == coordinatorState.epoch
        else { return }
        resign(replica, successor: heir, &context)
    }

    /// A bid that is given up frees those who granted it.
    func set(_ role: Replica.Role, of replica: Replica, _ context: inout Context) {
        switch (replica.role, role) {
        case (.bidding(let bid, _), .vacant), (.bidding(let bid, _), .following):
            guard bid.grants + bid.awaited.count > 0 else { break }
            peerLinks.send(
                ClusterMessage(kind: .resign, group: replica.group, epoch: bid.epoch, count: rank), to: liveSeeds,
                &context)
        default: break
        }
        (replica.role, replica.isForwarding) = (role, false)
    }

    /// Orders the seeds: those with the most members in reach first, and equals in an order that turns with the group.
    private func standing(of seed: Int, for replica: Replica) -> (Int, Int) {
        (-peerLinks.reach(of: seed), (seed + replica.group) % configuration.seeds)
    }

    private func bid(for replica: Replica, since: Instant, _ context: inout Context) {
        var epoch = max(promises[replica.group], replica.highestEpoch)
        if epoch == 0 || !options.has(.reuseEpoch) { epoch += 1 }
        // Without a majority's promises, only this keeps two members from taking one epoch.
        while !configuration.isGuaranteed, epoch % configuration.seeds != rank { epoch += 1 }
        let bid = Replica.Bid(epoch: epoch, awaited: options.has(.noElection) ? [] : liveSeeds)
        peerLinks.send(
            ClusterMessage(kind: .claim, group: replica.group, epoch: epoch, stamp: replica.archive.committed),
            to: bid.awaited,
            &context)
        tally(bid, since: since, in: replica, &context)
    }

    private func tally(_ bid: Replica.Bid, since: Instant, in replica: Replica, _ context: inout Context) {
        set(.bidding(bid, since: since), of: replica, &context)
        let hasQuorum = bid.grants + 1 >= quorum || options.has(.noElection)
        // So many seeds include one of every majority, so the best of their logs has all that was committed.
        let isComplete =
            bid.intactGrants + (replica.isIntact ? 1 : 0) > configuration.seeds - configuration.majority || goesAlone
        // A seed that is out of reach may have what those in reach have forgotten, so it is given time to come.
        let hasAskedAll = bid.grants + 1 == configuration.seeds || context.now - shifted >= configuration.timeout
        if hasQuorum, isComplete || options.has(.noElection) {
            takeCoordinatorState(bid, in: replica, opening: .opening, &context)
        } else if !bid.awaited.isEmpty {
            return
        } else if hasQuorum, !bid.wasRefused, hasAskedAll {
            takeCoordinatorState(bid, in: replica, opening: options.has(.hideLoss) ? .opening : .rupture, &context)
        } else {
            let pause = configuration.heartbeat / 4 + context.random.interval(below: configuration.heartbeat / 2)
            set(.vacant(since: since, calm: context.now + pause), of: replica, &context)
        }
    }

    private func takeCoordinatorState(
        _ bid: Replica.Bid, in replica: Replica, opening: Entry.Kind, _ context: inout Context
    ) {
        if bid.best.last > replica.last || options.has(.noHandover) { replica.replaceTail(with: bid.best.tail) }
        replica.tail.append(Entry(kind: opening, message: Message(stamp: Stamp(epoch: bid.epoch, number: 0))))
        (promises[replica.group], replica.isIntact) = (bid.epoch, true)
        set(
            .leading(Replica.CoordinatorState(epoch: bid.epoch, members: configuration.members.count)), of: replica,
            &context)
        news.append(.elected(group: replica.group, epoch: bid.epoch))
        peerLinks.send(
            ClusterMessage(kind: .lead, group: replica.group, epoch: bid.epoch), to: peerLinks.peers, &context)
        commitWhatIsHeld(in: replica, &context)
    }

    private func resign(_ replica: Replica, successor: Int? = nil, _ context: inout Context) {
        guard let coordinatorState = replica.coordinatorState else { return }
        peerLinks.send(
            ClusterMessage(
                kind: .resign, group: replica.group, epoch: coordinatorState.epoch, count: successor ?? rank),
            to: peerLinks.peers,
            &context)
        set(
            .vacant(since: context.now, calm: context.now + (successor == nil ? .zero : configuration.timeout)),
            of: replica, &context)
    }

    private func refuse(_ epoch: Int, of peer: Int, in replica: Replica, _ context: inout Context) {
        send(
            ClusterMessage(kind: .refuse, group: replica.group, epoch: epoch, count: promises[replica.group]), to: peer,
            &context)
    }
}
