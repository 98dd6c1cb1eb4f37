import SquallCore

/// The protocol's own rules. The numbers below 32 are those of HTTP and WebSocket.
enum MigratoryDataRule: Int, RuleSet {
    case syntax = 32
    case oneCoordinator, elected, majority, handOver
    case acknowledged, order, onlySubscribed, publishedOnce, validPublish, entitled
    case honestSync, recovers, snapshot, history, expiry, keepAlive
    case noDuplicate, noSilentGap, resumes, backoff, detectsSilence, reportsPublish

    var rule: Rule {
        func rule(_ id: String, _ party: String, _ demand: String, _ source: Rule.Source) -> Rule {
            Rule("migratorydata." + id, party, .must, demand, source: source)
        }
        func server(_ id: String, _ demand: String, _ source: Rule.Source = .specification) -> Rule {
            rule(id, "server", demand, source)
        }
        func client(_ id: String, _ demand: String, _ source: Rule.Source = .guide) -> Rule {
            rule("client." + id, "client", demand, source)
        }
        return switch self {
        case .syntax: rule("frame.syntax", "sender", "send well-formed frames, of the types that its side has", .choice)
        case .oneCoordinator:
            server("cluster.one-coordinator", "not coordinate a group in an epoch in which another member does")
        case .elected:
            server(
                "cluster.elected", "coordinate only in an epoch that a majority of the seeds has promised it", .choice)
        case .majority:
            server(
                "cluster.majority", "acknowledge and deliver a message only once a majority of the seeds holds it",
                .choice)
        case .handOver:
            server(
                "cluster.hand-over", "go on from every message that was acknowledged or delivered, or else resync",
                .choice)
        case .acknowledged:
            server(
                "delivery.acknowledged", "send an acknowledged message to each subscriber that it keeps in sync", .guide
            )
        case .order:
            server("delivery.one-order", "send a subject's messages in the same order to all, and leave none out")
        case .onlySubscribed:
            server("delivery.subscribed", "send only the subjects that a client is subscribed to", .guide)
        case .publishedOnce:
            server("publish.once", "give a publication one position, however often it is sent", .choice)
        case .validPublish: server("publish.valid", "refuse a message with an invalid subject, no content or too much")
        case .entitled: server("entitlement.enforced", "allow only what the client's token does")
        case .honestSync:
            server(
                "recovery.honest-sync", "answer with sync only where it goes on from the client's own position", .guide)
        case .recovers:
            server("recovery.from-cache", "recover what a client missed while its cache still holds that", .guide)
        case .snapshot: server("subscribe.snapshot", "give a new subscriber the newest retained message")
        case .history:
            server("subscribe.history", "give the newest cached messages that were asked for, oldest first", .guide)
        case .expiry: server("entitlement.expiry", "give notice before a JWT expires, and end the session when it does")
        case .keepAlive: server("session.keep-alive", "ping a client that it has nothing to send to", .choice)
        case .noDuplicate: client("no-duplicate", "give its application no message twice", .specification)
        case .noSilentGap: client("no-silent-gap", "skip no guaranteed message without reporting DATA_RESYNC")
        case .resumes: client("resumes", "reconnect, and subscribe again from the position that it had")
        case .backoff: client("backoff", "wait between attempts as its reconnect options say")
        case .detectsSilence: client("detects-silence", "give up on a silent connection after 30 to 40 s")
        case .reportsPublish: client("reports-publish", "report the fate of each publish that has a closure")
        }
    }
}
