import SquallCore

/// When a library tries to connect again, and how long it gives each attempt.
struct ReconnectSchedule: OptionGroup {
    static let reconnects: Condition = .with(CommonOptions.autoReconnect)

    let isOn: Bool
    let retries: Int
    /// What the first wait is drawn from.
    let firstWaits: ClosedRange<Interval>
    let uptime: Interval
    let timeout: Interval
    private let longest: Interval
    private let growth: Double

    init(_ read: inout OptionReader) {
        isOn = read(CommonOptions.autoReconnect)
        retries = read(
            "max_reconnection_retries", .count(atLeast: 0), default: 10, "Attempts in a row before giving up"
        ) { $0.only(Self.reconnects) }
        let shortest: Interval? = read(
            "min_reconnection_delay", .interval,
            "The first wait before reconnecting. By default each process draws it from 1s to 5s"
        ) { $0.only(Self.reconnects) }
        firstWaits = shortest.map { $0...$0 } ?? .seconds(1) ... .seconds(5)
        longest = read(
            "max_reconnection_delay", .interval, default: .seconds(120), "The longest wait before reconnecting"
        ) { key in
            key.only(Self.reconnects).warning {
                let schedule = ReconnectSchedule($0.settings)
                guard schedule.longest < schedule.firstWaits.upperBound else { return nil }
                return
                    "does not shorten the first wait, which may be \(schedule.firstWaits.upperBound); lower min_reconnection_delay"
            }
        }
        growth = read(
            "reconnection_delay_grow_factor", .number(atLeast: 0), default: 1.3,
            "Each wait is this many times the last, with no jitter"
        ) { key in
            key.only(Self.reconnects).warning {
                $0.settings[key] < 1 ? "acts as 1, since no wait is shorter than the first" : nil
            }
        }
        uptime = read(
            "min_uptime", .delay, default: .milliseconds(500),
            "How long a session must last to be reported as connected, and to reset the waits before reconnecting")
        timeout = read(CommonOptions.connectTimeout)
    }

    func drawFirstWait(using random: inout RandomStream) -> Interval {
        let spread = (firstWaits.upperBound - firstWaits.lowerBound).wholeMilliseconds
        return firstWaits.lowerBound + .milliseconds(random.integer(below: spread))
    }

    /// Attempts count from 1. There is no jitter beyond that of the first wait.
    func wait(beforeAttempt attempt: Int, first: Interval) -> Interval {
        // By squaring, since C libraries' powers disagree in the last bit.
        var (factor, square, exponent) = (1.0, growth, attempt - 1)
        while exponent > 0 {
            if !exponent.isMultiple(of: 2) { factor *= square }
            (square, exponent) = (square * square, exponent / 2)
        }
        return max(min(Interval(seconds: first.seconds * factor), longest), first)
    }
}
