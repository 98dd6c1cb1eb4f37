import Glibc
import SquallCore

/// A Unix socket that a program is given in place of a TCP socket, a timer or a signal file. Squall holds its other end,
/// and so decides when it is readable. `poll` and `epoll` then work on it as they are.
struct StandIn {
    /// The program's descriptor.
    let number: Int
    let identity: FileIdentity
    let end: Descriptor

    /// Has the calling thread make one. Of `flags`, only those for not blocking and for closing on exec count.
    init(for call: Call, flags: Int32) throws(CallFailure) {
        let kind = UInt64(SOCK_STREAM.rawValue) | UInt64(flags & (O_NONBLOCK | O_CLOEXEC))
        try call.perform("socketpair", UInt64(AF_UNIX), kind, 0, SharedPage.arguments)
        let pair = try call.memory.read(Int32.self, count: 2, at: SharedPage.arguments)
        number = Int(pair[0])
        identity = try call.thread.process.borrow(pair[0]).status.identity
        end = try call.thread.process.borrow(pair[1])
        end.isBlocking = false
        try call.perform("close", UInt64(pair[1]))
    }
}

extension Descriptor {
    /// For Squall's end of a stand-in: whether the program has closed the other.
    var isAbandoned: Bool { readiness(for: 0) & POLLHUP != 0 }

    /// For a copy of the program's end. The event is POLLRDHUP.
    var isShutForReading: Bool { readiness(for: 0x2000) != 0 }

    /// For Squall's end: makes the other readable.
    func ring() { send("!") }

    /// For a copy of the program's end: takes one ring back, and returns false if there was none.
    @discardableResult func takeRing() -> Bool {
        var byte: UInt8 = 0
        return recv(number, &byte, 1, Int32(MSG_DONTWAIT)) == 1
    }
}

extension Call {
    /// For a call that cannot go on until the descriptor has one of these events.
    func wait(for events: Int32, on copy: Descriptor, isBlocking: Bool) throws(CallFailure) -> Reply {
        let limit = try copy.option(events == POLLOUT ? SO_SNDTIMEO : SO_RCVTIMEO, or: GuestTime(.zero))
            .interval(in: .microseconds)
        let deadline = deadline(after: limit == .zero ? nil : limit)
        guard isBlocking, !hasReached(deadline), !isInterrupted else {
            if progress > 0 { return .result(progress) }
            guard isInterrupted else { throw .error(EAGAIN) }
            return .interrupted()
        }
        return .wait(Wait(deadline: deadline, descriptors: [(copy, events)]))
    }
}
