import SquallCodecs
import SquallCore

/// The functions that the router has itself. Their names are the vendor's, and the form of their results is Squall's.
extension Router {
    static let ownServer: Bytes = "sys:dbridges"

    mutating func serve(_ call: Envelope, from caller: Session, _ context: inout Context) {
        guard caller.pass.isBackend else { return fail(call, of: caller, .notAllowed, &context) }
        let isDisconnect = call.subject == "session.disconnect"
        guard isDisconnect || call.subject == "session.reconnect" else {
            return refuse(
                call, of: caller, "UNKNOWN_FUNCTION", "there are session.disconnect and session.reconnect", &context)
        }
        guard let target = (try? JSON(parsing: call.payload))?["targetsessionid"].flatMap({ sessionsByID[$0.text] })
        else {
            return refuse(call, of: caller, "UNKNOWN_SESSION", "targetsessionid names no session", &context)
        }
        end(call, of: caller, Bytes(), &context)
        if isDisconnect { expel(target, &context) } else { send(OutgoingEnvelope(.reconnect), to: target, &context) }
    }

    /// Only those who are told of a channel's members may ask about them.
    mutating func answer(query: Envelope, from caller: Session, _ context: inout Context) {
        let (kind, room) = (NameKind(of: query.target), rooms[query.target])
        guard kind?.hasMembers == true else {
            return refuse(query, of: caller, "NO_MEMBERS", "only prs: and sys: channels have members", &context)
        }
        guard caller.pass.isBackend || kind == .presence && room?.seat(of: caller) != nil else {
            return fail(query, of: caller, .noToken, &context)
        }
        func json(_ seat: ChannelMembers.MemberKey) -> JSON {
            seat.identity?.json(info: seat.token?.info ?? Bytes()) ?? .null
        }
        switch query.subject {
        case "channelMemberList": end(query, of: caller, JSON.array(room?.members.map(json) ?? []).encoded(), &context)
        case "channelMemberInfo":
            let member = sessionsByID[query.payload].flatMap { $0.pass.isBackend ? nil : room?.seat(of: $0) }
            end(query, of: caller, (member.map(json) ?? .null).encoded(), &context)
        case "timeout": break
        case "err": refuse(query, of: caller, "ERR", "as asked", &context)
        default:
            refuse(query, of: caller, "UNKNOWN_FUNCTION", "there are channelMemberList and channelMemberInfo", &context)
        }
    }

    private mutating func refuse(
        _ call: Envelope, of caller: Session, _ code: Bytes, _ message: Bytes, _ context: inout Context
    ) {
        end(call, of: caller, code: Envelope.exception, Envelope.describing(exception: code, message), &context)
    }
}
