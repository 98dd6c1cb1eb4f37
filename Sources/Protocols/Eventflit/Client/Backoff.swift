import SquallCore

/// The SDK's reconnect schedule: 0, 1, 4, 9, ... seconds with no jitter, as the server's close code allows.
struct Backoff {
    /// What the protocol demands after a close code that asks the client to back off.
    static var shortestBackOff: Interval { .seconds(1) }

    let attemptsMax: Int?
    let longestGap: Interval

    /// The wait before a retry, counting from zero since the last greeting, or nil to give up.
    func delay(beforeRetry retry: Int, closeCode: Int?) -> Interval? {
        guard retry < attemptsMax ?? .max else { return nil }
        let scheduled = min(Interval(seconds: Double(retry) * Double(retry)), longestGap)
        switch ErrorCode.Advice(closeCode) {
        case .giveUp: return nil
        case .backOff: return max(scheduled, Self.shortestBackOff)
        case .retryAtOnce: return .zero
        case nil: return scheduled
        }
    }
}
