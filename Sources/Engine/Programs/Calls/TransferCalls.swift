import Glibc
import SquallCore

/// Reading and writing. The kernel moves the bytes, and Squall sees to it that the kernel never has to wait.
struct TransferCalls: CallFamily {
    /// What a call's second and third arguments are.
    private enum Layout {
        /// One buffer and its size.
        case plain
        /// A list of `iovec` and its length.
        case vector
        /// A `msghdr`, which has such a list.
        case message
        case other
    }

    /// How one of the calls differs from the others.
    private struct Form {
        let events: Int32
        var layout: Layout = .other
        var flagsIndex: Int?
        /// The addresses that it sends to.
        var recipients: (Call) throws(CallFailure) -> [(address: Address, size: Int)] = { _ in [] }
    }

    /// So much fits into a pipe or a socket that is writable.
    private static var safeSize: UInt64 { 4096 }

    let node: ProgramNode
    let clock: GuestClock
    let console: Console
    let sockets: SocketTable
    let timers: TimerCalls
    let signals: SignalCalls

    var handlers: KeyValuePairs<String, Handler> {
        func handler(_ form: Form) -> Handler { { try transfer($0, form) } }
        return [
            "read": handler(Form(events: POLLIN, layout: .plain)),
            "readv preadv2": handler(Form(events: POLLIN)),
            "recvfrom": handler(Form(events: POLLIN, layout: .plain, flagsIndex: 3)),
            "recvmsg": handler(Form(events: POLLIN, flagsIndex: 2)),
            "recvmmsg": handler(Form(events: POLLIN, flagsIndex: 3)),
            "write": handler(Form(events: POLLOUT, layout: .plain)),
            "writev": handler(Form(events: POLLOUT, layout: .vector)),
            "pwritev2 sendfile": handler(Form(events: POLLOUT)),
            "sendto": handler(Form(events: POLLOUT, layout: .plain, flagsIndex: 3) { [($0[4], Int($0.integer(5)))] }),
            "sendmsg": handler(
                Form(events: POLLOUT, layout: .message, flagsIndex: 2) { (call) throws(CallFailure) in
                    try names(call, 1)
                }),
            "sendmmsg": handler(
                Form(events: POLLOUT, flagsIndex: 3) { (call) throws(CallFailure) in try names(call, min(call[2], 1024))
                }),
        ]
    }

    /// Of so many `mmsghdr`, each of which starts with a `msghdr`.
    private func names(_ call: Call, _ count: UInt64) throws(CallFailure) -> [(address: Address, size: Int)] {
        try (0..<count).map { (index) throws(CallFailure) in
            let words = try call.memory.read(UInt64.self, count: 2, at: call[1] &+ 64 * index)
            return (words[0], Int(Int32(truncatingIfNeeded: words[1])))
        }
    }

    private func transfer(_ call: Call, _ form: Form) throws -> Reply {
        let copy = try call.descriptor()
        let status = copy.status
        let isRead = form.events == POLLIN
        switch status.kind {
        case S_IFCHR where isRead && [0x108, 0x109].contains(status.st_rdev):
            // These are /dev/random and /dev/urandom.
            let buffer =
                form.layout == .plain ? [call[1], call[2]] : try call.memory.read(UInt64.self, count: 2, at: call[1])
            return try node.giveRandomBytes(to: call, at: buffer[0], count: buffer[1])
        case S_IFREG where status.st_nlink > 0 && !isRead:
            node.files.didWrite(to: status.identity, at: clock.reading(of: CLOCK_REALTIME))
            return .pass
        case S_IFIFO where !isRead:
            try console.willWrite(to: status.identity)
        case S_IFSOCK:
            if let reply = try screen(call, form, on: copy, status.identity) { return reply }
        default:
            break
        }
        let flags = form.flagsIndex.map(call.integer) ?? 0
        guard copy.isBlocking && flags & Int32(MSG_DONTWAIT) == 0 || call.hasAttempted else { return .pass }

        let isReady = copy.readiness(for: form.events) != 0
        if isReady, call.hasLostDescriptor { return try finishWithoutKernel(call, form, on: copy) }
        if isRead, !(form.layout == .plain && flags & Int32(MSG_WAITALL | MSG_PEEK) == MSG_WAITALL) {
            return isReady ? .pass : try call.wait(for: POLLIN, on: copy, isBlocking: true)
        }
        if !isRead, isReady, form.layout == .plain, call[2] <= Self.safeSize, !call.hasAttempted { return .pass }
        return try transferInParts(call, form, on: copy)
    }

    /// Deals with sockets that stand in for something, or that could reach beyond the node. Nil to go on as usual.
    private func screen(_ call: Call, _ form: Form, on copy: Descriptor, _ identity: FileIdentity) throws -> Reply? {
        guard let socket = sockets[identity] else {
            for (address, size) in try form.recipients(call) where address != 0 && size > 0 {
                try sockets.localNames.requireOwn(at: address, size: size, for: call)
            }
            guard form.events == POLLIN, form.layout == .plain else { return nil }
            return try timers.read(call, from: copy, identity) ?? signals.read(call, from: copy, identity)
        }
        switch socket.state {
        case .new, .listening: throw CallFailure.error(ENOTCONN)
        case .connecting: return try call.wait(for: form.events, on: copy, isBlocking: copy.isBlocking)
        case .open: return nil
        case .closed:
            // What came before a reset can still be read.
            guard form.events == POLLOUT || copy.unreadCount == 0, call.progress == 0 else { return nil }
            if let error = socket.takeError(clearing: copy) { throw CallFailure.error(error) }
            return nil
        }
    }

    /// For a call that might wait half way. It moves what it can at once, and the rest when the thread wakes.
    private func transferInParts(_ call: Call, _ form: Form, on copy: Descriptor) throws -> Reply {
        copy.isBlocking = false
        defer { copy.isBlocking = true }
        let result: Int
        if call.progress > 0, let (address, size) = try rest(of: call, form) {
            let name = form.events == POLLIN ? "read" : form.flagsIndex == nil ? "write" : "sendto"
            result = try call.attempt(
                CallFilter.number(of: name), [call[0], address, size, form.flagsIndex.map { call[$0] } ?? 0])
        } else {
            result = try call.attempt()
        }
        call.progress += max(result, 0)
        guard try result == -EAGAIN || result > 0 && rest(of: call, form) != nil else {
            return .result(call.progress > 0 ? call.progress : result)
        }
        return try call.wait(for: form.events, on: copy, isBlocking: true)
    }

    /// What is left of the first buffer that is not done.
    private func rest(of call: Call, _ form: Form) throws(CallFailure) -> (address: Address, size: UInt64)? {
        var words = [call[1], call[2]]
        if form.layout == .message { words = try call.memory.read(UInt64.self, count: 2, at: call[1] &+ 16) }
        if form.layout == .vector || form.layout == .message {
            words = try call.memory.read(UInt64.self, count: 2 * Int(min(words[1], 1024)), at: words[0])
        }
        var done = UInt64(call.progress)
        for index in stride(from: 0, to: form.layout == .other ? 0 : words.count, by: 2) {
            if done < words[index + 1] { return (words[index] &+ done, words[index + 1] - done) }
            done -= words[index + 1]
        }
        return nil
    }

    /// Most often another thread has shut the socket down to end this call, and then closed it.
    private func finishWithoutKernel(_ call: Call, _ form: Form, on copy: Descriptor) throws(CallFailure) -> Reply {
        guard call.progress == 0 else { return .result(call.progress) }
        guard form.events == POLLIN else { throw .error(EPIPE) }
        let limit = form.layout == .plain ? Int(min(call[2], 64 << 10)) : 0
        guard let bytes = copy.read(upTo: limit) else { throw .error(errno) }
        try call.memory.write(all: Array(bytes), at: call[1])
        return .result(bytes.count)
    }
}
