import SquallCodecs
import SquallCore
import SquallModel

/// The few things in a run that matter to some nodes or to one message, with their frames in the capture of that run.
///
/// A ``Storyteller`` shows it the run. Most of what it keeps is soon pushed out again, so nothing is put into words
/// before it must be.
package final class Story {
    package struct Subject {
        /// Nil for all.
        package var nodes: NodeSet?
        /// If given, only what passes between `nodes` and these is told of the wire.
        package var partners: NodeSet?
        /// What a message or an event must hold.
        package var text: Bytes?
        package var end: Instant = .never
        /// That of a failed expectation.
        var lead: Verdict.Lead?

        package init(nodes: NodeSet? = nil, text: Bytes? = nil) { (self.nodes, self.text) = (nodes, text) }

        init(_ lead: Verdict.Lead) {
            nodes = NodeSet(lead.node)
            end = lead.time
            self.lead = lead
        }

        /// What led to a violation.
        package init(_ violation: Violation) {
            let others = violation.wire.map(\.sender).filter { $0 != violation.party.node }
            (nodes, end) = (NodeSet(violation.party.node), violation.time)
            partners = others.isEmpty ? nil : others.reduce(NodeSet()) { $0.union(NodeSet($1)) }
        }
    }

    private struct Entry {
        let serial: Int
        let happening: Happening
        /// Entries of one sort that follow each other on one node are told once.
        let sort: EventKind?
        var repeats: Int
    }

    /// Each has a limit of its own, so that chatter cannot push out the fault that began it all.
    private enum Thread: Int, CaseIterable {
        case faults, distantFaults, turns, chatter, output, exhibits
    }

    private static var limit: Int { 10 }

    let subject: Subject
    private let plan: Plan
    /// Of what came before this, only the faults and the evidence matter.
    private let start: Instant
    private var radios: RadioReader
    private var evidence: Evidence
    /// By the raw value of the thread.
    private var threads: [[Entry]] = Thread.allCases.map { _ in [] }
    private var serial: Int = 0
    private var omitted: Int = 0

    package init(of subject: Subject, in plan: Plan) {
        self.subject = subject
        self.plan = plan
        start = subject.lead?.start ?? .start
        radios = RadioReader(plan)
        evidence = Evidence(for: subject.lead)
    }

    /// Whether anything about the subject was found.
    package var isTold: Bool {
        let telling: [Thread] = [.turns, .chatter, .output, .exhibits] + (subject.text == nil ? [.faults] : [])
        return telling.contains { !threads[$0.rawValue].isEmpty }
    }

    var entries: [StoryEntry] {
        let exhibits = threads[Thread.exhibits.rawValue].map(\.serial)
        let kept = threads.joined().sorted { $0.serial < $1.serial }.map { entry in
            var told = entry.happening.told(among: plan.topology.directory)
            told.isEvidence = exhibits.contains(entry.serial)
            if entry.repeats > 0 { told.text += " (and \(entry.repeats) like it before)" }
            return told
        }
        return (omitted == 0 ? [] : [StoryEntry(.omission, "(\(omitted) more left out)")]) + kept
    }

    /// Each message that it follows has one of these at an end. Nil for all nodes.
    var ends: NodeSet? { subject.nodes?.union(evidence.publisher.map(NodeSet.init) ?? NodeSet()) }

    /// Whether the two are the same until the earlier of them ends.
    func isTwin(of other: Story) -> Bool {
        subject.nodes == other.subject.nodes && subject.partners == other.subject.partners
            && subject.text == other.subject.text && start == other.start && evidence.isSought(by: other.evidence)
    }

    /// Takes what its twin has found so far.
    func copy(_ twin: Story) {
        threads = twin.threads
        omitted = twin.omitted
    }

    func isConcerned(_ node: NodeID) -> Bool {
        subject.nodes?.contains(node) != false || subject.partners?.contains(node) == true
    }

    /// A message is followed from its publisher too, but not from a server to all its other clients.
    func isFollowed(_ a: NodeID, _ b: NodeID) -> Bool {
        guard let publisher = evidence.publisher, a == publisher || b == publisher else { return isOfSubject(a, b) }
        return !listens(publisher) || listens(a) && listens(b) || isOfSubject(a, b)
    }

    func add(_ note: Note, from node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable) {
        guard evidence.add(note, from: node, symbols) else { return }
        keep(Happening(.event, at: time, on: node) { "publishes the message" }, in: .exhibits)
    }

    /// For an event of a node that it is concerned with.
    func add(_ event: Event, as happening: Happening) {
        guard subject.text.map({ event.data.split(at: $0) != nil }) ?? true else { return }
        if evidence.includes(event) { return keep(happening, in: .exhibits) }
        guard isInScope(happening.time) else { return }
        if event.kind == .output { return keep(happening, in: .output) }
        if event.kind == .state || event.kind == .error || subject.text != nil { return keep(happening, in: .turns) }
        keep(happening, in: .chatter, sort: event.kind)
    }

    /// `far` are those whom a partition may have cut the node off from.
    func add(fault happening: Happening, isShared: Bool, far: NodeSet?) {
        if isConcerned(happening.node) { return keep(happening, in: .faults) }
        if isShared || far.map({ subject.nodes?.contains(where: $0.contains) }) == true {
            keep(happening, in: .distantFaults)
        }
    }

    /// For a message between nodes that it follows.
    func add(transmission message: Bytes, from sender: NodeID, to receiver: NodeID, at time: Instant) {
        radios.add(message, from: sender, to: receiver, at: time).map(add)
    }

    func add(_ packet: RadioPacket, from sender: NodeID, at time: Instant, frame: Int) {
        radios.add(packet, from: sender, at: time, frame: frame).map(add)
    }

    /// For a message between nodes that it follows.
    func add(_ sighting: Sighting) {
        let message = sighting.happening
        guard subject.text.map({ sighting.content.split(at: $0) != nil }) ?? true else { return }
        if evidence.includes(sighting) { return keep(message, in: .exhibits) }
        guard isInScope(message.time), isOfSubject(message.node, sighting.receiver) else { return }
        let earlier = subject.text == nil ? takeHeartbeat(before: message) : nil
        keep(message, in: .chatter, repeats: earlier.map { $0.repeats + 1 } ?? 0)
    }

    /// Heartbeats are told once. What is sent twice in a moment is news.
    private func takeHeartbeat(before message: Happening) -> Entry? {
        let chatter = Thread.chatter.rawValue
        func isAlike(_ index: Int) -> Bool { threads[chatter][index].happening.hasSameNodes(as: message) }
        func isOld(_ index: Int) -> Bool { message.time - threads[chatter][index].happening.time >= .seconds(1) }
        let latest = threads[chatter].indices.suffix(4)
        // The times come first, since they mostly save putting the messages into words.
        guard latest.contains(where: { isAlike($0) && isOld($0) }),
            let index = latest.last(where: { isAlike($0) && message.repeats(threads[chatter][$0].happening) }),
            isOld(index)
        else { return nil }
        return threads[chatter].remove(at: index)
    }

    /// Of a message the first entries matter most, and of a node the last.
    private func keep(_ happening: Happening, in thread: Thread, sort: EventKind? = nil, repeats: Int = 0) {
        var entry = Entry(serial: serial, happening: happening, sort: sort, repeats: repeats)
        let index = thread.rawValue
        serial += 1
        if sort != nil, let last = threads[index].last, last.sort == sort, last.happening.hasSameNodes(as: happening) {
            entry.repeats = threads[index].removeLast().repeats + 1
        }
        threads[index].append(entry)
        let first = subject.text != nil ? Self.limit : thread == .exhibits ? 2 : 0
        guard threads[index].count > first + Self.limit else { return }
        omitted += 1 + threads[index].remove(at: first).repeats
    }

    private func isInScope(_ time: Instant) -> Bool { time >= start }

    private func listens(_ node: NodeID) -> Bool { plan.topology.role(of: node).stance == .listens }

    private func isOfSubject(_ a: NodeID, _ b: NodeID) -> Bool {
        func joins(_ node: NodeID, _ partner: NodeID) -> Bool {
            subject.nodes?.contains(node) != false && subject.partners?.contains(partner) != false
        }
        return joins(a, b) || joins(b, a)
    }
}

extension [StoryEntry] {
    package var lines: [String] { map { $0.row.map(\.printable) }.aligned }
}
