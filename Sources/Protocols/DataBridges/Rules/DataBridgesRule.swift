import SquallCodecs
import SquallCore

/// The protocol's own rules. The numbers below 32 are those of HTTP and WebSocket.
enum DataBridgesRule: Int, RuleSet {
    case packet = 32
    case attachments, length, fieldTypes, messageType, handle, heartbeat, roundTrip, payload
    case credential, loginReply, sessionKey, greeting, maxPayload, freshSession
    case answered, token, secret, keyRights
    case afterAcknowledgement, afterLeave, sendOnly, delivered, targets, systemChannel
    case identity, paired, announced
    case endsOnce, routed, shared, orphans, tracker
    case settlesCalls, givesUp, marksExceptions, reports, backoff, truthfulState, reconnects, replays, freshToken
    case closesOldSocket, milliseconds, eventName

    var rule: Rule {
        func rule(_ id: String, _ party: String, _ level: Rule.Level, _ demand: String, _ source: Rule.Source) -> Rule {
            Rule("databridges." + id, party, level, demand, source: source)
        }
        /// Real libraries break without it, or else it is inferred: the vendor's router was never seen.
        func router(_ id: String, _ demand: String, _ source: Rule.Source = .choice) -> Rule {
            rule(id, "router", .must, demand, source)
        }
        func library(_ id: String, _ level: Rule.Level, _ demand: String, _ source: Rule.Source = .guide) -> Rule {
            rule("library." + id, "library", level, demand, source)
        }
        return switch self {
        case .packet:
            rule("packet.syntax", "sender", .must, "send well-formed Engine.IO and Socket.IO packets", .specification)
        case .attachments:
            rule(
                "packet.attachments", "sender", .must, "follow an event with just the attachment that it names",
                .specification)
        case .length:
            rule("envelope.length", "sender", .must, "send only the event db, with sixteen arguments", .observed)
        case .fieldTypes:
            rule("envelope.field-types", "sender", .must, "give each field its JSON type, or null", .observed)
        case .messageType:
            rule(
                "envelope.message-type", "sender", .must, "send only the types of message that its side has", .observed)
        case .handle:
            rule("envelope.handle", "sender", .must, "name only handles and reply ids that were issued", .observed)
        case .heartbeat: rule("heartbeat.answered", "receiver", .must, "answer Engine.IO's ping", .specification)
        case .roundTrip:
            rule("rttping.answered", "receiver", .must, "answer an rttping with an rttpong of the same time", .observed)
        case .payload: rule("envelope.payload", "router", .should, "attach a payload even when it is empty", .observed)
        case .credential: router("login.credential", "refuse an unknown key or a wrong signature")
        case .loginReply:
            router("login.reply", "answer a login with secured, and wsip, wsport and sessionkey as text", .observed)
        case .sessionKey: router("connect.session-key", "give a session only for a key from a login, and only once")
        case .greeting: router("connect.greeting", "open Engine.IO, and then give a session or say why not", .observed)
        case .maxPayload:
            // Libraries need it only for long polling, and the first servers of revision 4 did not send it.
            rule("connect.max-payload", "router", .should, "state maxPayload when it opens revision 4", .specification)
        case .freshSession: router("connect.fresh-session", "give each session a new id", .guide)
        case .answered:
            router("request.answered", "answer each request for a channel or RPC server, or to leave one", .observed)
        case .token: router("request.token", "give a client a private name only for a valid token", .guide)
        case .secret: router("request.secret", "keep to backends what takes the secret")
        case .keyRights: router("request.key-rights", "keep a client to what its key may do", .guide)
        case .afterAcknowledgement:
            router("channel.after-ack", "deliver nothing before it has acknowledged the request", .observed)
        case .afterLeave:
            router("channel.not-after-leave", "deliver nothing once it has acknowledged the leave", .observed)
        case .sendOnly: router("channel.send-only", "deliver nothing to a member that only connected", .guide)
        case .delivered: router("channel.delivered", "deliver an event to each subscriber, unaltered", .guide)
        case .targets: router("channel.targets", "leave out, or deliver only to, the session that a backend names")
        case .systemChannel: router("channel.system", "give what a client does on a system channel to backends alone")
        case .identity: router("presence.identity", "name a member in five parts", .observed)
        case .paired: router("presence.paired", "follow each join with one leave, once the member has gone", .guide)
        case .announced: router("presence.announced", "tell subscribers when a member comes", .guide)
        case .endsOnce: router("call.ends-once", "send nothing for a call after its last response", .observed)
        case .routed: router("call.routed", "pass a call and each part of its response on, or fail it", .guide)
        case .shared: router("call.shared", "share a server's calls among the backends that registered it", .guide)
        case .orphans: router("call.orphans", "fail the calls of a callee that leaves or resets its queue")
        case .tracker: router("call.tracker", "tell a callee of a tracked response that it cannot deliver", .guide)
        case .settlesCalls: library("settles-calls", .must, "end each call exactly once, by its ttl")
        case .givesUp: library("gives-up", .should, "tell the router of a call that has timed out", .choice)
        case .marksExceptions: library("marks-exceptions", .should, "mark an exception with EXP", .observed)
        case .reports: library("reports", .must, "tell its application of a refusal or a full queue")
        case .backoff: library("backoff", .must, "wait between attempts as its schedule says")
        case .truthfulState:
            library("state", .must, "report how each attempt ends, and no break while its session lasts")
        case .reconnects: library("reconnects", .must, "log in again after losing its session")
        case .replays: library("replays", .must, "ask for its public channels again on a new session")
        case .freshToken: library("fresh-token", .must, "not use a token made for an earlier session")
        case .closesOldSocket: library("closes-old-socket", .should, "close its socket when told to reconnect", .choice)
        case .milliseconds: library("milliseconds", .should, "time its rttping in milliseconds")
        case .eventName: library("event-name", .should, "not publish an event that starts with dbridges:")
        }
    }
}

extension SocketIO.Failure {
    var finding: (rule: DataBridgesRule, complaint: String) {
        switch self {
        case .unknownPacket: (.packet, "sent a packet of no known type")
        case .malformedCount: (.packet, "sent a binary event with no count of attachments")
        case .missingMarker: (.packet, "sent an attachment without the byte 04 that revision 3 puts first")
        case .strayAttachment: (.attachments, "sent an attachment that no event announced")
        case .missingAttachment: (.attachments, "did not send the attachment that it announced")
        }
    }
}

extension Envelope.Flaw {
    var finding: (rule: DataBridgesRule, complaint: String) {
        switch self {
        case .attachments(let count):
            (.attachments, "sent \(count.of("attachment")), which is not what its payload stands for")
        case .notAnEvent: (.length, "sent an event that is no JSON array starting with db")
        case .length(let count): (.length, "sent an envelope of \(count.of("argument"))")
        case .wrongType(let position): (.fieldTypes, "gave \(position.name) a value of the wrong type")
        case .unknownType(let number): (.messageType, "sent the unknown type \(number)")
        }
    }
}
