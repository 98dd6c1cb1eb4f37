import SquallCore
import SquallModel

/// What a calibration fits, in seconds.
package struct Costs: Sendable {
    package enum Term: String, CaseIterable, Sendable {
        case perMessage = "per_message"
        case perSend = "per_send"
        case perByte = "per_byte"
        case perAccept = "per_accept"
        /// The time to the server and back, which delays a message and occupies no core.
        case delay
    }

    private var seconds: [Term: Double] = [:]

    package init() {}

    package subscript(term: Term) -> Double {
        get { seconds[term] ?? 0 }
        set { seconds[term] = newValue }
    }

    package func cpu(cores: Int) -> CPU {
        var cpu = CPU()
        cpu.cores = cores
        cpu.perMessage = Interval(seconds: self[.perMessage])
        cpu.perSend = Interval(seconds: self[.perSend])
        cpu.perAccept = Interval(seconds: self[.perAccept])
        cpu.secondsPerByte = self[.perByte]
        return cpu
    }

    /// The server's link.
    package var link: Link {
        var change = LinkChange()
        change.both.latency = Interval(seconds: self[.delay] / 2)
        return change.applied(to: .ideal)
    }
}
