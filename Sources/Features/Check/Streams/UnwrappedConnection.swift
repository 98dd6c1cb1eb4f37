import SquallCore

/// One TCP connection of a capture, as the plain streams that the applications at its ends wrote.
package struct UnwrappedConnection {
    package typealias News = ReassembledConnection.News

    package private(set) var tcp: ReassembledConnection
    /// Where its tunnel leads, if it goes through a proxy.
    package private(set) var target: SocketAddress?
    /// Nil once the rest is known to be plain.
    private var unwrapper: Unwrapper?

    /// Without an unwrapper, the streams are taken as they are.
    package init(_ tcp: ReassembledConnection, through unwrapper: Unwrapper?) {
        self.tcp = tcp
        self.unwrapper = unwrapper
    }

    /// When the next side will have been silent for long enough to settle. It mutates so that no caller copies it.
    package mutating func nextSettlement() -> Instant { min(settlement(ofClient: true), settlement(ofClient: false)) }

    /// Returns false if the side has not settled by then.
    package mutating func settle(client isClient: Bool, by time: Instant) -> Bool {
        guard settlement(ofClient: isClient) <= time else { return false }
        tcp.settle(client: isClient)
        return true
    }

    /// As TCP has it, but never while part of a TLS record is missing. That may hold an answer which cannot be read yet.
    private mutating func settlement(ofClient isClient: Bool) -> Instant {
        unwrapper?.isMidRecord(ofClient: isClient) == true ? .never : tcp.settlement(ofClient: isClient)
    }

    /// Returns false once the connection is over.
    package mutating func add(_ segment: CapturedSegment, fromClient: Bool, at now: Instant, to news: inout [News])
        -> Bool
    {
        guard let unwrapper else {
            tcp.add(segment, fromClient: fromClient, at: now, to: &news)
            return !tcp.isOver
        }
        var wrapped: [News] = []
        tcp.add(segment, fromClient: fromClient, at: now, to: &wrapped)
        do {
            for item in wrapped {
                if case .change(let change, let fromClient) = item {
                    try unwrapper.add(change, fromClient: fromClient, to: &news)
                } else {
                    news.append(item)
                }
            }
        } catch {
            news.append(.unjudged(error))
        }
        target = unwrapper.target
        if unwrapper.isPlain { self.unwrapper = nil }
        return !tcp.isOver
    }
}
