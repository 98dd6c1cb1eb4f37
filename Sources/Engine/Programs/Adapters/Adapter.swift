import SquallCodecs
import SquallCore

/// A program that takes a scenario's steps and reports its SDK's events, as a model does.
///
/// The steps say what the application wants, and its events what it gets. The wire says the rest, such as when a message
/// was published, so that an adapter need report nothing but its SDK's callbacks.
final class Adapter {
    /// A message that has reached the program, with the notes by which the metrics know which publish it is.
    private struct Arrival {
        let event: Event
        let notes: [Effect]
    }

    private struct Subject: Hashable {
        let kind: EventKind
        let label: Symbol

        init(_ event: Event) {
            kind = event.kind
            label = event.labels.0
        }
    }

    /// The connection that the wire shows, and how it stands with what the SDK has reported.
    private enum Session {
        case none
        /// With the notes that tell the metrics of it.
        case open(Standing, notes: [Effect])
        /// The SDK has yet to report its end.
        case lost
    }

    private enum Standing {
        case unreported, counted
        /// The SDK has reported its end, though the socket is still open.
        case disowned
    }

    static var version: Int { 1 }
    /// So many messages are remembered that the SDK has read and not passed on.
    private static var arrivalLimit: Int { 4096 }

    private let node: ProgramNode
    private let console: Console
    private var channels: [Symbol] = []
    /// Whether the application has disconnected, and not connected again.
    private var hasLeft: Bool = false
    /// Nil until the SDK has reported a state.
    private var believesConnected: Bool?
    private var session: Session = .none
    private var arrivalNotes: [Effect] = []
    private var arrivals: [Arrival] = []
    /// Of the wire's events. A rule may need it beside what the SDK has made of it, such as a count of members.
    private var latestData: [Subject: Bytes] = [:]

    init(_ node: ProgramNode, console: Console, _ context: inout Context) {
        self.node = node
        self.console = console
        node.isAdapter = true
        context.note(.program(.isAdapter))
        let options = JSON(node.options, fields: node.role.options, hosts: node.hosts)
        let start: JSON = ["node": JSON(context.nodeName), "index": JSON(context.nodeIndex), "options": options]
        console.send(line: start.encoded())
    }

    // MARK: Steps

    func perform(_ step: Application.Step, _ context: inout Context) {
        let action = node.role.actions[step.action]
        var arguments = step.arguments
        if let filler = arguments.filler { arguments.values[Payload.data.field.name] = .text(filler.text) }
        let members = JSON(arguments, fields: action.arguments, hosts: node.hosts).members ?? []
        console.send(line: JSON.object([JSON.Member("do", JSON(action.name))] + members).encoded())

        context.note(.commanded)
        let channel = Bytes.reading(arguments.value(named: "channel")).map { context.symbol($0) }
        switch (action.name, channel) {
        case ("connect", _):
            if hasLeft { for channel in channels { context.note(.subscribed(channel: channel)) } }
            hasLeft = false
            context.note(.wantsService(isCutOff: nil))
        case ("disconnect", _):
            for channel in channels { context.note(.unsubscribed(channel: channel)) }
            if action.ends.contains("subscribe") { channels = [] }
            hasLeft = true
            context.note(.leaving)
        case ("subscribe", let channel?) where !channels.contains(channel):
            channels.append(channel)
            if !hasLeft { context.note(.subscribed(channel: channel)) }
        case ("unsubscribe", let channel?):
            channels.removeAll { $0 == channel }
            context.note(.unsubscribed(channel: channel))
        default: break
        }
    }

    // MARK: The wire

    func observe(_ effect: Effect, _ context: inout Context) {
        switch effect {
        case .hop(.arrived, _), .note(.arrivedWithID):
            arrivalNotes.append(effect)
        case .emit(let event) where event.kind == .message:
            if arrivals.count == Self.arrivalLimit { arrivals.removeFirst(Self.arrivalLimit / 2) }
            arrivals.append(Arrival(event: event, notes: arrivalNotes))
            arrivalNotes = []
        case .emit(let event) where !event.kind.describesMessage:
            latestData[Subject(event)] = event.data
        case .note(.disconnected):
            endSession(&context)
        case .note(.connected):
            noticeLoss(&context)
            session = .open(believesConnected == false ? .unreported : .counted, notes: [])
            fallthrough
        case .note(.inService), .note(.joined):
            guard case .open(let standing, let notes) = session else { return context.effects.append(effect) }
            session = .open(standing, notes: notes.count < Self.arrivalLimit ? notes + [effect] : notes)
            if standing == .counted { context.effects.append(effect) }
        // An SDK that closes its socket, or opens one, may not be doing what its application wants.
        case .note(.leaving):
            break
        case .note(.unsubscribed(let channel)) where channels.contains(channel):
            break
        case .note(.wantsService), .note(.subscribed), .rely:
            if !hasLeft { context.effects.append(effect) }
        default:
            context.effects.append(effect)
        }
    }

    private func endSession(_ context: inout Context) {
        if case .open(let standing, _) = session, standing != .counted {
            session = .none
            if standing == .unreported { context.note(.attemptFailed) }
        } else {
            session = .lost
            if believesConnected != true || hasLeft { noticeLoss(&context) }
        }
    }

    private func noticeLoss(_ context: inout Context) {
        guard case .lost = session else { return }
        session = .none
        context.note(.disconnected(deliberately: hasLeft))
    }

    // MARK: Events

    /// Returns false if the line is no event.
    func takeEvent(_ line: Bytes, _ context: inout Context) -> Bool {
        guard let json = try? JSON(parsing: line), let name = json["event"]?.string?.text else { return false }
        guard let type = node.role.events.first(where: { $0.name == name }) else {
            node.remark("printed the event '\(name.prefix(40))', which a \(node.role.name) does not have")
            return false
        }
        let event = Event(type, from: json, &context)
        guard type.kind != .message else {
            deliver(event, &context)
            return true
        }
        let data = event.data.isEmpty ? latestData.removeValue(forKey: Subject(event)) : nil
        let (first, second, third, fourth) = event.labels
        context.emit(Event(event.kind, first, second, third, fourth, data: data ?? event.data))
        if type.kind == .state {
            believe(isConnected: ["connected", "reconnected"].contains(json["to"]?.string), &context)
        }
        return true
    }

    private func believe(isConnected: Bool, _ context: inout Context) {
        defer { believesConnected = isConnected }
        switch (session, isConnected) {
        case (.open(let standing, let notes), true) where standing != .counted:
            session = .open(.counted, notes: notes)
            for note in notes { context.effects.append(note) }
        case (.open(.counted, let notes), false) where believesConnected == true:
            session = .open(.disowned, notes: notes)
            context.note(.disconnected(deliberately: hasLeft))
        case (.lost, false): noticeLoss(&context)
        default: break
        }
    }

    /// An SDK may have parsed the data, so a message that came over the wire is delivered as the wire spelt it.
    private func deliver(_ message: Event, _ context: inout Context) {
        let meaning = Fingerprint(meaningOf: message.data)
        let index = arrivals.firstIndex {
            $0.event.labels.0 == message.labels.0 && [.none, $0.event.labels.1].contains(message.labels.1)
                && ($0.event.data == message.data || Fingerprint(meaningOf: $0.event.data) == meaning)
        }
        guard let arrival = index.map({ arrivals.remove(at: $0) }) else {
            node.remark(
                "printed a message that had not come over the wire, or not so often, and that counts as duplicated; "
                    + "its 'channel', 'name' and 'data' must be those that the SDK was sent")
            return context.emit(message)
        }
        for note in arrival.notes { context.effects.append(note) }
        context.emit(arrival.event)
    }
}
