import SquallCore
import SquallModel
import SquallSimulator

/// Shows a run to its stories. It reads each connection once for all of them, and numbers packets as the captures do.
final class Storyteller: RunListener {
    private let plan: Plan
    private let wording: Wording
    /// By node, whether some story has it among its ``Story/ends``. That settles most records of a crowd.
    private let isEnd: [Bool]
    /// By node, whether some story is concerned with it.
    private let isConcerned: [Bool]
    /// Those whose time is not up.
    private var stories: [Story] = []
    /// These are not shown the run. Each is copied, when its time is up, from a twin that goes on at least as long.
    private var copies: [(story: Story, twin: Story)] = []
    private var firstEnding: Instant = .start
    private var connections: ConnectionReader
    private var frame: Int = 0
    private var radioFrame: Int = 0

    init(_ stories: [Story], of plan: Plan) {
        let everyone = plan.topology.directory.everyone
        func flags(_ sets: [NodeSet]) -> [Bool] {
            var flags = [Bool](repeating: false, count: everyone.count)
            for node in sets.reduce(NodeSet(), { $0.union($1) }) { flags[node.index] = true }
            return flags
        }
        self.plan = plan
        wording = Wording(plan)
        connections = ConnectionReader(wording)
        isEnd = flags(stories.map { $0.ends ?? everyone })
        isConcerned = flags(stories.flatMap { [$0.subject.nodes ?? everyone, $0.subject.partners ?? NodeSet()] })
        for story in stories.sorted(by: { $0.subject.end > $1.subject.end }) {
            if let twin = self.stories.first(where: story.isTwin) {
                copies.append((story, twin))
            } else {
                self.stories.append(story)
            }
        }
    }

    /// Call it once the run is over, before the stories are read.
    func finish() { for (story, twin) in copies { story.copy(twin) } }

    func tap(_ taps: inout Taps) { taps.packets = .all }

    func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        let (node, time) = (record.node, record.time)
        if time > firstEnding { endStories(before: time) }
        switch record.body {
        case .packet(let packet):
            frame += 1
            if isEnd[packet.flow.source.node.index] || isEnd[packet.flow.destination.node.index] {
                read(packet, at: time)
            }
        case .transmission(let link, let message) where isEnd[node.index] || isEnd[link.peer.index]:
            for story in stories where story.isFollowed(node, link.peer) {
                story.add(transmission: message, from: node, to: link.peer, at: time)
            }
        case .radioPacket(let packet):
            radioFrame += 1
            for story in stories { story.add(packet, from: node, at: time, frame: radioFrame) }
        case .note(let note) where isEnd[node.index]:
            guard case .published = note else { break }
            for story in stories { story.add(note, from: node, at: time, symbols) }
        case .event(let event) where isConcerned[node.index] && !event.kind.describesMessage:
            add(event, on: node, at: time, symbols)
        case .fault(let fault): add(fault, on: node, at: time)
        default: break
        }
    }

    private func endStories(before time: Instant) {
        for (story, twin) in copies where story.subject.end < time { story.copy(twin) }
        copies.removeAll { $0.story.subject.end < time }
        stories.removeAll { $0.subject.end < time }
        firstEnding = (stories + copies.map(\.story)).map(\.subject.end).min() ?? .never
    }

    private func read(_ packet: Packet, at time: Instant) {
        // Half of all packets only acknowledge.
        if packet.segment.flags == .ack, packet.segment.payload.isEmpty, !packet.segment.isRetransmission { return }
        let (source, destination) = (packet.flow.source.node, packet.flow.destination.node)
        guard stories.contains(where: { $0.isFollowed(source, destination) }) else { return }
        connections.read(packet, at: time, frame: frame) { sighting in
            for story in stories where story.isFollowed(source, destination) { story.add(sighting) }
        }
    }

    private func add(_ event: Event, on node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable) {
        let types = plan.topology.role(of: node).events
        guard let index = types.indices.first(where: { types[$0].kind == event.kind }) else { return }
        let described = NodeEvent(event, of: types[index], symbols)
        let happening = Happening(.event, at: time, on: node) { [wording] in
            wording.text(of: described, as: types[index])
        }
        for story in stories where story.isConcerned(node) { story.add(event, as: happening) }
    }

    private func add(_ fault: FaultRecord, on node: NodeID, at time: Instant) {
        let happening = Happening(.fault, at: time, on: node) { [wording] in wording.text(of: fault, on: node) }
        // In a crowd, only the faults of those who serve it concern everyone.
        let isShared = isEnd.count <= 10 || plan.topology.role(of: node).stance == .listens
        let far: NodeSet? =
            if case .partition(let from?, _) = plan.steps[fault.step].fault { from.candidates } else { nil }
        for story in stories { story.add(fault: happening, isShared: isShared, far: far) }
    }
}
