import SquallCodecs
import SquallCore
import SquallModel
import SquallSimulator

/// The few things in a run that matter to some nodes or to one message, with their frames in the capture of that run.
package final class Story: RunListener {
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
        var told: StoryEntry
        /// Entries of one sort that follow each other are told once.
        var sort: String?
        var repeats: Int = 0
    }

    /// Of each kind of entry, so that chatter cannot push out the fault that began it all.
    private static var limit: Int { 10 }

    private let plan: Plan
    private let subject: Subject
    private var finder: MessageFinder
    private var evidence: Evidence
    private var faults: [Entry] = []
    private var distantFaults: [Entry] = []
    private var turns: [Entry] = []
    private var chatter: [Entry] = []
    private var output: [Entry] = []
    private var exhibits: [Entry] = []
    private var serial: Int = 0
    private var omitted: Int = 0

    package init(of subject: Subject, in plan: Plan) {
        (self.subject, self.plan, finder) = (subject, plan, MessageFinder(plan))
        evidence = Evidence(for: subject.lead)
    }

    /// Whether anything about the subject was found.
    package var isTold: Bool {
        !(turns + chatter + output + exhibits).isEmpty || subject.text == nil && !faults.isEmpty
    }

    var entries: [StoryEntry] {
        let kept = (faults + distantFaults + turns + chatter + output + exhibits).sorted { $0.serial < $1.serial }.map {
            entry in
            var told = entry.told
            if entry.repeats > 0 { told.text += " (and \(entry.repeats) like it before)" }
            return told
        }
        return (omitted == 0 ? [] : [StoryEntry(.omission, "(\(omitted) more left out)")]) + kept
    }

    package func tap(_ taps: inout Taps) { taps.packets = .all }

    package func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        guard record.time <= subject.end else { return }
        switch record.body {
        case .fault(let fault):
            add(fault, on: record.node, at: record.time)
        case .note(let note):
            guard evidence.add(note, from: record.node, symbols) else { return }
            let told = StoryEntry(.event, "publishes the message", at: record.time, on: name(record.node))
            keep(exhibit: Entry(serial: serial, told: told))
        case .event(let event) where isConcerned(record.node) && !event.kind.describesMessage:
            guard subject.text.map({ event.data.split(at: $0) != nil }) ?? true,
                let type = plan.topology.role(of: record.node).events.first(where: { $0.kind == event.kind })
            else { return }
            var (words, values) = ([type.name], [Bytes()])
            for field in type.fields {
                // Some fields are other names for one value.
                guard let value = event.value(of: field, symbols),
                    value.count < 4 && !value.isEmpty || !values.contains(value)
                else { continue }
                words.append("\(field.name)=\(plan.secrets.masking(value, of: field).trimmed)")
                values.append(value)
            }
            let told = StoryEntry(.event, words.joined(separator: " "), at: record.time, on: name(record.node))
            var entry = Entry(serial: serial, told: told)
            if evidence.includes(event) { return keep(exhibit: entry) }
            guard isInScope(record.time) else { return }
            if event.kind == .output { return keep(entry, in: \.output) }
            if event.kind == .state || event.kind == .error || subject.text != nil { return keep(entry, in: \.turns) }
            entry.sort = type.name
            keep(entry, in: \.chatter)
        default:
            for sighting in finder.add(record, follows: isFollowed) { add(sighting, at: record.time) }
        }
    }

    private func add(_ fault: FaultRecord, on node: NodeID, at time: Instant) {
        // A step's other records are the parts of its fault, or its undoing.
        let step = plan.steps[fault.step].fault
        var (what, far) = ((fault.kind == step?.kind ? "FAULT " : "") + fault.kind.rawValue, NodeSet())
        if case .partition(let from?, let isOneWay) = step {
            far = from.candidates.subtracting(NodeSet(node))
            let names = far.prefix(3).map(name) + (far.count > 3 ? ["\(far.count - 3) more"] : [])
            what +=
                " from " + (from.isRandom ? "some of " : "") + names.joined(separator: ", ")
                + (isOneWay ? ", one way" : "")
        }
        let entry = Entry(serial: serial, told: StoryEntry(.fault, what, at: time, on: name(node)))
        if isConcerned(node) { return keep(entry, in: \.faults) }
        // In a crowd, only the faults of those who serve it concern everyone.
        let isShared = plan.topology.directory.count <= 10 || plan.topology.role(of: node).stance == .listens
        if isShared || subject.nodes?.intersection(far).isEmpty == false { keep(entry, in: \.distantFaults) }
    }

    private func add(_ sighting: MessageFinder.Sighting, at time: Instant) {
        guard subject.text.map({ sighting.content.split(at: $0) != nil }) ?? true else { return }
        let told = StoryEntry(
            .message, sighting.text, at: time, on: name(sighting.sender), to: name(sighting.receiver),
            frame: sighting.frame)
        var entry = Entry(serial: serial, told: told)
        if evidence.includes(sighting) { return keep(exhibit: entry) }
        guard isInScope(time), isOfSubject(sighting.sender, sighting.receiver) else { return }
        // Heartbeats are told once. What is sent twice in a moment is news.
        if subject.text == nil,
            let index = chatter.indices.suffix(4).last(where: {
                (chatter[$0].told.who, chatter[$0].told.text) == (told.who, told.text)
            }),
            let earlier = chatter[index].told.time, time - earlier >= .seconds(1)
        {
            entry.repeats = chatter.remove(at: index).repeats + 1
        }
        keep(entry, in: \.chatter)
    }

    private func keep(exhibit: Entry) {
        var entry = exhibit
        entry.told.isEvidence = true
        keep(entry, in: \.exhibits)
    }

    /// Of a message the first entries matter most, and of a node the last.
    private func keep(_ entry: Entry, in list: ReferenceWritableKeyPath<Story, [Entry]>) {
        var entry = entry
        serial += 1
        if entry.told.text.count > 160 { entry.told.text = entry.told.text.prefix(157) + "..." }
        if let last = self[keyPath: list].last, entry.sort != nil, last.sort == entry.sort,
            last.told.who == entry.told.who
        {
            entry.repeats = self[keyPath: list].removeLast().repeats + 1
        }
        self[keyPath: list].append(entry)
        let first = subject.text != nil ? Self.limit : list == \.exhibits ? 2 : 0
        guard self[keyPath: list].count > first + Self.limit else { return }
        omitted += 1 + self[keyPath: list].remove(at: first).repeats
    }

    private func isInScope(_ time: Instant) -> Bool { time >= subject.lead?.start ?? .start }

    private func isConcerned(_ node: NodeID) -> Bool {
        subject.nodes?.contains(node) != false || subject.partners?.contains(node) == true
    }

    /// A message is followed from its publisher too, but not from a server to all its other clients.
    private func isFollowed(_ a: NodeID, _ b: NodeID) -> Bool {
        guard let publisher = evidence.publisher, a == publisher || b == publisher else { return isOfSubject(a, b) }
        func listens(_ node: NodeID) -> Bool { plan.topology.role(of: node).stance == .listens }
        return !listens(publisher) || listens(a) && listens(b) || isOfSubject(a, b)
    }

    private func isOfSubject(_ a: NodeID, _ b: NodeID) -> Bool {
        [(a, b), (b, a)].contains { subject.nodes?.contains($0) != false && subject.partners?.contains($1) != false }
    }

    private func name(_ node: NodeID) -> String { plan.topology.directory.name(of: node) }
}

extension [StoryEntry] {
    package var lines: [String] { map { $0.row.map(\.printable) }.aligned }
}
