import SquallCodecs
import SquallCore

/// Goes through a captured connection's requests until one is shown to be the protocol's.
package struct HTTPRecognizer: ConnectionRecognizer {
    private enum State {
        case readingHead
        /// Another application's request is passed over unread, until the server answers.
        case skipping
        /// The request may be the protocol's, and the exchange is read for something that confirms it.
        case confirming
    }

    private static var headLimit: Int { 16 << 10 }
    /// How much may go by after an upgrade before a message confirms. All of it is held back meanwhile.
    private static var upgradeLimit: (messages: Int, bytes: Int) { (8, 256 << 10) }

    private let pattern: TrafficPattern
    private var state: State = .readingHead
    private var head: Bytes = Bytes()
    private var conversation: Conversation = Conversation()
    private var messages: Int = 0
    private var bytesSinceUpgrade: Int = 0
    private var hasHadRequest: Bool = false

    package init(_ pattern: TrafficPattern) { self.pattern = pattern }

    package mutating func add(_ change: StreamChange, fromClient: Bool, isKnownServer: Bool) -> Recognition {
        switch (change, state) {
        case (.data(let bytes), .confirming):
            if conversation.isUpgraded { bytesSinceUpgrade += bytes.count }
            conversation.append(bytes, from: fromClient ? .client : .server)
            return readExchange()
        case (.finished, .confirming) where !fromClient:
            let last = conversation.lastResponse(inGoodOrder: true)
            return last.map { pattern.confirms(.response($0.response, to: $0.request)) } == true ? .own : .foreign
        case (.data(let bytes), _) where !fromClient && !bytes.isEmpty:
            // After an interim response, the client goes on with its body.
            let isInterim = bytes.span.starts(with: "HTTP/1.1 100")
            return hasHadRequest ? skip(to: isInterim ? .skipping : .readingHead) : .foreign
        case (.data(let bytes), .readingHead):
            head.append(bytes)
            return readHead(isKnownServer: isKnownServer)
        default:
            return state == .confirming || !head.isEmpty ? .undecided : .skipped
        }
    }

    private mutating func readHead(isKnownServer: Bool) -> Recognition {
        guard let request = HTTPRequest(head: head) else {
            let hasEnd = head.split(at: "\r\n\r\n" as Bytes) != nil
            guard head.count > Self.headLimit else {
                return !hasEnd ? .undecided : hasHadRequest ? skip(to: .skipping) : .foreign
            }
            if head.split(at: "\r\n" as Bytes)?.before.split(at: " HTTP/1." as Bytes) != nil { return .unreadable }
            return hasHadRequest ? skip(to: .skipping) : .foreign
        }
        hasHadRequest = true
        switch pattern.match(request) {
        case .foreign:
            return WebSocketHandshake.isRequested(by: request) ? .foreign : skip(to: .skipping)
        case .certain:
            return .own
        case .likely where isKnownServer:
            return .own
        case .likely, .possible:
            state = .confirming
            conversation = Conversation()
            conversation.append(head, from: .client)
            return readExchange()
        }
    }

    private mutating func readExchange() -> Recognition {
        while let (_, utterance) = conversation.next() {
            if pattern.confirms(utterance) { return .own }
            switch utterance {
            case .response(let response, _) where response.status >= 200: return skip(to: .readingHead)
            case .request, .response: break
            case .frame: messages += 1
            case .badHTTP, .unreadable: return conversation.isUpgraded ? .foreign : skip(to: .skipping)
            case .badFrame: return .foreign
            }
        }
        return messages < Self.upgradeLimit.messages && bytesSinceUpgrade < Self.upgradeLimit.bytes
            ? .undecided : .foreign
    }

    private mutating func skip(to next: State) -> Recognition {
        state = next
        head = Bytes()
        return .skipped
    }
}
