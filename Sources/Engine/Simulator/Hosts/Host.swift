import SquallCore

/// A node's process, as the simulator sees it.
struct Host {
    enum Condition {
        case running, frozen, crashed
    }

    var group: Int32
    var member: Int32
    /// Where its machine's timers start in the table of all timers, or -1 until it first sets one.
    var firstTimer: Int32 = -1
    /// An index into the processors, or -1 if work is free.
    var processor: Int32
    /// Counts crashes, so that work meant for an earlier process is dropped.
    var incarnation: UInt32 = 0
    var condition: Condition = .running
    /// Whether its system told it that the network is gone.
    var knowsOffline: Bool = false
    /// Whether its machine only passes a real peer's bytes on.
    var isReal: Bool = false
    /// Whether that peer is a program in virtual time, which takes steps and can half-close a stream.
    var isProgram: Bool = false
    /// Whether its machine is the model of a proxy, which listens on every port and can half-close a stream too.
    var isProxy: Bool = false
    var machineRandom: RandomStream
    var kernelRandom: RandomStream
    var skew: Interval = .zero
    /// How many turns it has taken at the instant of its last one.
    var turns: Int = 0
    var lastTurn: Instant = .start

    var halfCloses: Bool { isProgram || isProxy }
    var readsAtOnce: Bool { condition == .running && processor < 0 && !isReal }
}

/// One of a machine's timers.
struct NodeTimer {
    let node: NodeID
    var alarm: Alarm = Alarm()
}

/// Something for one process to do.
struct Job {
    final class Call {
        let action: Int
        let arguments: Settings
        let due: Instant
        let isRepeat: Bool

        init(action: Int, arguments: Settings, due: Instant, isRepeat: Bool = false) {
            self.action = action
            self.arguments = arguments
            self.due = due
            self.isRepeat = isRepeat
        }
    }

    enum Work {
        case input(Input)
        case radio(RadioInput)
        case timer(UInt8)
        case call(Call)
        /// A client has begun a TLS handshake.
        case clientHello(StreamID)
        /// Output that had to wait for a thaw.
        indirect case effect(Effect)
        /// The processor may have something to do.
        case resume
    }

    let node: NodeID
    let incarnation: UInt32
    let work: Work
}
