import Glibc
import SquallCore

/// Waiting for descriptors. The thread stays stopped while Squall polls copies of them. When a signal comes, the kernel
/// carries the call out, and so deals with its mask and its error.
struct PollCalls: CallFamily {
    var handlers: KeyValuePairs<String, Handler> {
        [
            "epoll_wait": { try epoll($0, timeout: milliseconds($0.integer(3)), maskAt: 0) },
            "epoll_pwait": { try epoll($0, timeout: milliseconds($0.integer(3)), maskAt: $0[4]) },
            "epoll_pwait2": { try epoll($0, timeout: try $0.time(3), maskAt: $0[4]) },
            "poll": { try poll($0, timeout: milliseconds($0.integer(2)), maskAt: 0) },
            "ppoll": { call in
                try givingTimeLeft(to: call, at: 2, in: .nanoseconds) { try poll(call, timeout: $0, maskAt: call[3]) }
            },
            "select": { call in
                try givingTimeLeft(to: call, at: 4, in: .microseconds) { try select(call, timeout: $0, maskAt: 0) }
            },
            "pselect6": { call in
                let mask = call[5] == 0 ? 0 : try call.memory.read(Address.self, at: call[5])
                return try givingTimeLeft(to: call, at: 4, in: .nanoseconds) {
                    try select(call, timeout: $0, maskAt: mask)
                }
            },
        ]
    }

    private func milliseconds(_ count: Int32) -> Interval? { count < 0 ? nil : .milliseconds(Int(count)) }

    private func givingTimeLeft(
        to call: Call, at index: Int, in unit: GuestTime.Unit, _ body: (Interval?) throws -> Reply
    )
        throws -> Reply
    {
        let timeout = try call.time(index, in: unit)
        var reply = try body(timeout)
        if case .wait = reply { return reply }
        if case .pass = reply {
            // The kernel would leave the time that is left by the real clock. Its code for the interruption is 514.
            let result = try call.attempt()
            reply = .result(result == -514 ? -Int(EINTR) : result)
        }
        // As in the kernel, a time-out in memory that cannot be written is no error.
        try? call.offerTimeLeft(until: call.deadline(after: timeout), at: index, in: unit)
        return reply
    }

    /// Nil if the time is up.
    private func wait(_ call: Call, for descriptors: [(Descriptor, Int32)], timeout: Interval?, maskAt address: Address)
        throws -> Reply?
    {
        let deadline = call.deadline(after: timeout)
        if call.isInterrupted { return .pass }
        guard !call.hasReached(deadline) else { return nil }
        let mask = address == 0 ? nil : try call.memory.read(SignalSet.self, at: address)
        return .wait(Wait(deadline: deadline, descriptors: descriptors, mask: mask))
    }

    /// Polling an epoll descriptor uses up none of its events, so the thread then takes them from the kernel itself.
    private func epoll(_ call: Call, timeout: Interval?, maskAt mask: Address) throws -> Reply {
        guard timeout != .zero else { return .pass }
        let copy = try call.thread.process.borrow(call.integer(0))
        guard copy.readiness(for: POLLIN) == 0 else { return .pass }
        return try wait(call, for: [(copy, POLLIN)], timeout: timeout, maskAt: mask) ?? .result(0)
    }

    private func poll(_ call: Call, timeout: Interval?, maskAt mask: Address) throws -> Reply {
        guard call[1] <= 1 << 20 else { throw CallFailure.error(EINVAL) }
        var entries = try call.memory.read(pollfd.self, count: Int(call[1]), at: call[0])
        var watched: [(Descriptor, Int32)] = []
        for (index, entry) in entries.enumerated() {
            let copy = entry.fd < 0 ? nil : try? call.thread.process.borrow(entry.fd)
            let events = Int32(entry.events)
            entries[index].revents = Int16(copy?.readiness(for: events) ?? (entry.fd < 0 ? 0 : POLLNVAL))
            if let copy { watched.append((copy, events)) }
        }
        let count = entries.count { $0.revents != 0 }
        if count == 0, let reply = try wait(call, for: watched, timeout: timeout, maskAt: mask) { return reply }
        try call.memory.write(all: entries, at: call[0])
        return .result(count)
    }

    private func select(_ call: Call, timeout: Interval?, maskAt mask: Address) throws -> Reply {
        let limit = Int(call.integer(0))
        guard (0...1 << 20).contains(limit) else { throw CallFailure.error(EINVAL) }
        let kinds = [(POLLIN, POLLIN | POLLHUP | POLLERR), (POLLOUT, POLLOUT | POLLERR), (POLLPRI, POLLPRI)]
        var answers: [(address: Address, words: [UInt64])] = []
        var watched: [(Descriptor, Int32)] = []
        for (address, (event, counting)) in zip(call.arguments[1...3], kinds) where address != 0 {
            var words = try call.memory.read(UInt64.self, count: (limit + 63) / 64, at: address)
            for number in 0..<limit where words[number / 64] >> (number % 64) & 1 == 1 {
                let copy = try call.thread.process.borrow(Int32(number))
                let readiness = copy.readiness(for: event)
                if readiness & counting == 0 { words[number / 64] &= ~(1 << (number % 64)) }
                // A hang-up that does not count here would wake the thread again and again.
                if readiness == 0 { watched.append((copy, event)) }
            }
            answers.append((address, words))
        }
        let count = answers.flatMap(\.words).reduce(0) { $0 + $1.nonzeroBitCount }
        if count == 0, let reply = try wait(call, for: watched, timeout: timeout, maskAt: mask) { return reply }
        for (address, words) in answers { try call.memory.write(all: words, at: address) }
        return .result(count)
    }
}
