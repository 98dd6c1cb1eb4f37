import SquallCodecs
import SquallCore
import SquallWeb

/// Rosters, and looking members up in them.
extension Client {
    /// Each acknowledgement replaces the roster.
    mutating func takeRoster(_ index: Int, from data: Bytes, _ context: inout Context) {
        let roster = has(.appendRoster) ? subscriptions[index].roster ?? Roster() : Roster()
        let mayRepeat = has(.appendRoster)
        for (id, info) in MemberList(parsing: data).users ?? [] {
            let spelling = data.slice(info.range)
            let info = info.kind == .null ? spelling : (try? JSON(parsing: spelling))?.encoded() ?? spelling
            id.withText(in: data) { roster.add($0, info: info.span, allowingRepeat: mayRepeat, &context) }
        }
        subscriptions[index].roster = roster
        noteRoster(index, &context)
    }

    mutating func rosterChanged(_ index: Int, by message: Envelope, _ context: inout Context) {
        let (roster, channel) = subscriptions.peek(at: index) { ($0.roster, $0.symbol) }
        guard let roster, let member = message.member else { return }
        if message.type == .memberAdded {
            roster.add(member.id.span, info: member.info.span, &context)
        } else {
            roster.remove(member.id, &context)
        }
        context.emit(message.change(of: member, on: channel, &context))
        noteRoster(index, &context)
    }

    mutating func dropRoster(_ index: Int, _ context: inout Context) {
        if subscriptions[index].roster.take() != nil { noteRoster(index, &context) }
    }

    /// Until the subscription has succeeded, there are no members.
    mutating func lookUp(_ question: LookUp, in channel: Bytes, _ context: inout Context) {
        guard let index = subscriptions.place(of: channel), subscriptions[index].kind == .presence else {
            return context.emitError(code: "not_subscribed", channel: channel, "look-ups need a presence subscription")
        }
        let members = (subscriptions[index].roster?.members(context) ?? []).map {
            Member(id: $0.id, info: $0.info.isEmpty ? nil : $0.info)
        }
        let answer: JSON? =
            switch question {
            case .members: .array(members.map(\.json))
            case .member(let id): members.first { $0.id == id }?.json
            case .me: members.first { context.symbol($0.id) == subscriptions[index].me }?.json
            }
        context.emit(Event(EventType.reply.kind, data: (answer ?? .null).encoded()))
    }

    private mutating func noteRoster(_ index: Int, _ context: inout Context) {
        guard let server = session?.server else { return }
        let (channel, membership) = subscriptions.peek(at: index) { ($0.symbol, $0.roster?.membership) }
        context.note(.roster(channel: channel, server: server, membership))
    }
}
