import SquallCore

/// One server's part in its cluster. This file keeps the membership, and its extensions the elections and the logs.
///
/// Each group of subjects has a log, kept much as in Zab or Raft. Only the promises are on disk, so a member that has
/// restarted knows that it has forgotten, and an election that has to count on such members says so with a rupture.
final class Cluster {
    /// For the server, which deals with each in order.
    enum News {
        case committed(Message, group: Int)
        /// Subjects of the group may have moved on by more than the messages that were told.
        case leapt(group: Int)
        case settled(Publication, PublishResult)
        /// A message for a client that is offline.
        case missed(Message, externalToken: Bytes)
        case elected(group: Int, epoch: Int)
        case service(Service)
    }

    enum Service: String, CaseIterable, LifeCycle {
        case starting, serving
        /// It cannot keep up with the cluster, and so serves nobody.
        case fenced

        static var transitions: KeyValuePairs<Self, [Self]> {
            [.starting: [.serving, .fenced], .serving: [.fenced], .fenced: [.serving]]
        }
    }

    /// By group: the highest epoch that this member has promised, or followed. It is all that survives a crash.
    var promises: [Int]
    var news: Fifo<News> = Fifo()
    private(set) var service: Service = .starting
    let options: ServerOptions
    let configuration: ClusterConfiguration
    let replicas: [Replica]
    var peerLinks: PeerLinks
    var contacts: ExternalClients = ExternalClients()
    var outbox: Outbox = Outbox()
    /// By rank: the entries that a peer's next grant or transfer is about.
    var parcels: [[Entry]]
    /// How often a cache has lost messages to anything but their age.
    var cacheLosses: Int = 0
    /// Elections wait for this, so that a cluster that starts as one spreads its groups at once.
    private(set) var formed: Instant
    /// When a link last came or went, here or at a peer.
    private(set) var shifted: Instant
    private var outOfStepSince: Instant?
    private var lastTick: Instant
    /// By group: when this member is to bid, or never. The second is the earliest of them.
    private var campaigns: [Instant]
    private var nextCampaign: Instant = .never
    /// The links' version when all groups were last reviewed.
    private var reviewedLinks: Int = 0
    /// The group that was last found out of step, which most likely still is.
    private var straggler: Int = 0

    init(_ options: ServerOptions, promises: [Int], _ context: inout Context) {
        let (configuration, now) = (options.configuration, context.now)
        (self.options, self.configuration) = (options, configuration)
        self.promises = promises.isEmpty ? Array(repeating: 0, count: configuration.groups) : promises
        replicas = self.promises.enumerated().map {
            Replica(group: $0, limits: options.cache, isIntact: $1 == 0, at: now)
        }
        peerLinks = PeerLinks(configuration, &context)
        parcels = configuration.members.map { _ in [] }
        campaigns = replicas.map { _ in .never }
        (formed, shifted, outOfStepSince, lastTick) = (now + configuration.heartbeat * 2, now, now, now)
        review(&context)
        context.setTimer(Server.Timer.tick, after: configuration.heartbeat)
    }

    var rank: Int { peerLinks.rank }
    var liveSeeds: [Int] { peerLinks.seeds }

    /// Whether it does without the seeds that it cannot reach, as the members of a standard cluster do.
    var goesAlone: Bool { !configuration.isGuaranteed || options.has(.noFencing) }

    /// How many seeds, itself included, must take part in an election or hold an entry.
    var quorum: Int { goesAlone ? (liveSeeds.count + 1) / 2 + 1 : configuration.majority }

    func replica(of subject: Bytes) -> Replica { replicas[configuration.group(of: subject)] }

    /// Returns false for an input that is not its own.
    func handle(_ input: Input, _ context: inout Context) -> Bool {
        guard peerLinks.handle(input, &context) else { return false }
        readPeerLinks(&context)
        return true
    }

    func tick(_ context: inout Context) {
        lastTick = context.now
        context.setTimer(Server.Timer.tick, after: configuration.heartbeat)
        peerLinks.tick(&context)
        // Its resignation would wait behind all else. A member that is refilling has to bear with a long queue.
        for replica in replicas where service == .serving {
            guard let leader = replica.leader, peerLinks.isBackedUp(leader),
                peerLinks.reach(of: rank) >= configuration.majority
            else { continue }
            peerLinks.drop(leader, &context)
        }
        readPeerLinks(&context)
        for replica in replicas {
            replica.archive.expire(at: context.now)
            handOverIfDue(replica, &context)
        }
        for publication in outbox.expire(at: context.now) { news.append(.settled(publication, .failed)) }
        review(&context)
    }

    /// What waited through a long freeze may have been sent again elsewhere, so long ago that no receipt is left.
    func checkForLongSleep(_ context: inout Context) {
        guard context.now - lastTick > Archive.Limits.receipts / 4 + configuration.heartbeat, !goesAlone,
            configuration.members.count > 1
        else { return }
        lastTick = context.now
        peerLinks.dropAll(&context)
        readPeerLinks(&context)
        move(to: .fenced)
    }

    /// Starts the elections that are due, and sees whether this member can serve.
    func review(_ context: inout Context) {
        let size = configuration.members.count
        if context.now < formed, (0..<size).allSatisfy({ peerLinks.reach(of: $0) == size }) { formed = context.now }
        reviewedLinks = peerLinks.version
        for replica in replicas { campaigns[replica.group] = campaign(for: replica, &context) }
        nextCampaign = campaigns.min() ?? .never
        finishReview(of: replicas.indices, &context)
    }

    /// The same after news of one group. The others are as they were, unless a link has changed or a bid is due.
    private func review(_ group: Int, _ context: inout Context) {
        guard reviewedLinks == peerLinks.version, context.now < nextCampaign else { return review(&context) }
        let due = campaign(for: replicas[group], &context)
        let wasNext = exchange(&campaigns[group], with: due) == nextCampaign
        nextCampaign = wasNext && due > nextCampaign ? campaigns.min() ?? .never : min(nextCampaign, due)
        finishReview(of: group..<group + 1, &context)
    }

    private func finishReview(of groups: Range<Int>, _ context: inout Context) {
        context.setTimer(Server.Timer.campaign, at: nextCampaign)
        for replica in replicas[groups] where replica.isForwarding != (replica.currentEpoch != nil) {
            replica.isForwarding.toggle()
            for publication in outbox.publications(in: replica.group) { forward(publication, in: replica, &context) }
        }
        if areAllInStep(at: context.now) {
            outOfStepSince = nil
            return move(to: .serving)
        }
        // An election is no reason to send clients away, and the first has to wait for the links too.
        outOfStepSince = outOfStepSince ?? context.now
        let patience = configuration.timeout * (service == .starting ? 2 : 1)
        if let outOfStepSince, context.now - outOfStepSince >= patience { move(to: .fenced) }
    }

    func send(_ clusterMessage: ClusterMessage, to peer: Int, _ context: inout Context) {
        peerLinks.send(clusterMessage, to: CollectionOfOne(peer), &context)
    }

    /// Tells the cluster, and this member's own book.
    func announce(_ contact: Contact, _ context: inout Context) {
        contacts.take(contact, from: rank)
        peerLinks.send(ClusterMessage(kind: .contact, contact: contact), to: peerLinks.peers, &context)
    }

    private func areAllInStep(at now: Instant) -> Bool {
        for _ in replicas.indices {
            guard isInStep(replicas[straggler], at: now) else { return false }
            straggler = (straggler + 1) % replicas.count
        }
        return true
    }

    private func isInStep(_ replica: Replica, at now: Instant) -> Bool {
        replica.currentEpoch != nil && replica.leader.map { peerLinks.keepsUp(with: $0, at: now) } ?? true
    }

    private func move(to next: Service) {
        guard next != service else { return }
        service.advance(to: next)
        news.append(.service(next))
        if next == .fenced { outbox = Outbox() }
    }

    private func readPeerLinks(_ context: inout Context) {
        while let item = peerLinks.news.popFirst() {
            switch consume item {
            case .clusterMessage(let clusterMessage, let peer):
                if take(clusterMessage, from: peer, &context) { review(clusterMessage.group, &context) }
                continue
            case .met(let peer):
                shifted = context.now
                greet(peer, &context)
            case .lost(let peer):
                (shifted, parcels[peer]) = (context.now, [])
                contacts.forget(peer)
                for replica in replicas { lose(peer, in: replica, &context) }
            case .shifted:
                shifted = context.now
            }
            review(&context)
        }
    }

    private func greet(_ peer: Int, _ context: inout Context) {
        for contact in contacts.introduction(by: rank) {
            send(ClusterMessage(kind: .contact, contact: contact), to: peer, &context)
        }
        for replica in replicas {
            if let coordinatorState = replica.coordinatorState {
                send(
                    ClusterMessage(kind: .lead, group: replica.group, epoch: coordinatorState.epoch), to: peer, &context
                )
            }
            // Either may have gone on without the other.
            for snapshot in configuration.isGuaranteed ? [] : replica.archive.snapshots {
                send(
                    ClusterMessage(kind: .snapshot, group: replica.group, entry: Entry(message: snapshot)), to: peer,
                    &context)
            }
        }
    }

    /// Returns false if the cluster message left the group's role and epoch as they were.
    private func take(_ clusterMessage: ClusterMessage, from peer: Int, _ context: inout Context) -> Bool {
        let replica = replicas[clusterMessage.group]
        let epoch = replica.currentEpoch
        replica.highestEpoch = max(replica.highestEpoch, clusterMessage.epoch)
        switch clusterMessage.kind {
        case .claim: vote(on: clusterMessage, from: peer, in: replica, &context)
        case .grant, .refuse: count(clusterMessage, from: peer, in: replica, &context)
        case .lead: follow(peer, epoch: clusterMessage.epoch, in: replica, &context)
        case .resign: succeed(peer, clusterMessage, in: replica, &context)
        case .follow, .transfer, .forward, .propose, .hold, .commit:
            replicate(clusterMessage, from: peer, in: replica, &context)
            return replica.currentEpoch != epoch
        case .parcel: parcels[peer].append(clusterMessage.entry)
        case .snapshot: replica.archive.adopt(snapshot: clusterMessage.entry.message, at: context.now)
        case .contact: contacts.take(clusterMessage.contact, from: peer)
        case .beat: break
        }
        return [.claim, .grant, .refuse, .lead, .resign].contains(clusterMessage.kind)
    }
}
