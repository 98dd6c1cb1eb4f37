import CTracing
import Glibc
import SquallCore

/// What Squall does about a system call. A handler throws to give an error.
enum Reply {
    /// The kernel carries the call out, which will not make it wait.
    case pass
    case result(Int)
    /// A signal has cut it short. Whether it begins again is up to the signal's handler, unless it `alwaysRestarts`.
    case interrupted(alwaysRestarts: Bool = false)
    /// The handler is asked again when the thread wakes.
    case wait(Wait)
    /// The call has this result, and has made another thread ready, which may run first. If that `isCertain`, the thread
    /// goes on only once the scheduler has looked at what it did.
    case handOver(result: Int, isCertain: Bool = false)
}

typealias Handler = (Call) throws -> Reply

/// Some related system calls.
protocol CallFamily {
    /// Each key holds one or more names, with spaces between.
    var handlers: KeyValuePairs<String, Handler> { get }
}

/// One system call that a thread is stopped in.
final class Call {
    /// Why its handler is asked.
    enum Cause {
        case made
        /// Its deadline has come, or what it waits for may have.
        case change
        case signal
    }

    unowned let thread: GuestThread
    let arguments: [UInt64]
    var cause: Cause = .made
    /// How many bytes of a long transfer are done.
    var progress: Int = 0
    /// Whether signals were looked at while its thread was ready, and so passed over.
    var mayHaveSignal: Bool = false
    private var file: Descriptor?
    private let saved: squall_registers
    private let start: Instant
    private let clock: GuestClock
    /// Whether the thread has left the call's entry, to make a call of Squall's choosing. It cannot then `pass`.
    private(set) var hasAttempted: Bool = false

    init(by thread: GuestThread, clock: GuestClock) {
        self.thread = thread
        self.clock = clock
        saved = thread.tracee.registers
        arguments = saved.arguments
        start = clock.now
    }

    var number: Int { Int(truncatingIfNeeded: saved.orig_rax) }
    var memory: GuestMemory { thread.tracee.memory }
    var isInterrupted: Bool { cause == .signal }

    /// An argument that is an address or a size.
    subscript(index: Int) -> UInt64 { arguments[index] }

    /// An argument that is a C `int`, whose register may hold anything above its lower half.
    func integer(_ index: Int) -> Int32 { Int32(truncatingIfNeeded: arguments[index]) }

    /// The file that its first argument names. As in Linux, a call that waits keeps that, whatever becomes of the number.
    func descriptor() throws(CallFailure) -> Descriptor {
        if let file { return file }
        let copy = try thread.process.borrow(integer(0))
        file = copy
        return copy
    }

    /// Whether another thread has closed that number since, so that the kernel cannot carry the call out.
    var hasLostDescriptor: Bool {
        cause != .made && (try? thread.process.borrow(integer(0)))?.status.identity != file?.status.identity
    }

    /// Gives that number to the file that has another, which is then closed.
    func replaceDescriptor(with number: Int) throws(CallFailure) {
        let closesOnExec = try perform("fcntl", self[0], UInt64(F_GETFD)) & Int(FD_CLOEXEC) != 0
        try perform("dup3", UInt64(number), self[0], closesOnExec ? UInt64(O_CLOEXEC) : 0)
        try perform("close", UInt64(number))
        file = nil
    }

    // MARK: Time

    /// Counting from when the call was made. Nil is for ever.
    func deadline(after timeout: Interval?) -> Instant { timeout.map { start + $0 } ?? .never }

    func hasReached(_ deadline: Instant) -> Bool { clock.now >= deadline }

    /// Nil for a null pointer.
    func time(_ index: Int, in unit: GuestTime.Unit = .nanoseconds) throws(CallFailure) -> Interval? {
        arguments[index] == 0 ? nil : try memory.read(GuestTime.self, at: arguments[index]).interval(in: unit)
    }

    func offerTimeLeft(until deadline: Instant, at index: Int, in unit: GuestTime.Unit = .nanoseconds)
        throws(CallFailure)
    {
        try memory.offer(GuestTime(deadline - clock.now, in: unit), at: arguments[index])
    }

    // MARK: Having the kernel do a part

    /// Has the thread make this call now, with some arguments changed, by their index. An error is below zero.
    func attempt(changing changes: KeyValuePairs<Int, UInt64> = [:]) throws(CallFailure) -> Int {
        var changed = arguments
        for (index, value) in changes { changed[index] = value }
        return try attempt(number, changed)
    }

    /// Has the thread make another call, and throws its error.
    @discardableResult func perform(_ name: String, _ arguments: UInt64...) throws(CallFailure) -> Int {
        let result = try attempt(CallFilter.number(of: name), arguments)
        guard result >= 0 else { throw .error(Int32(-result)) }
        return result
    }

    func attempt(_ number: Int, _ arguments: [UInt64]) throws(CallFailure) -> Int {
        guard !hasAttempted else { return try thread.tracee.addCall(after: saved, number, arguments) }
        hasAttempted = true
        return try thread.tracee.replaceCall(saved, with: number, arguments)
    }

    // MARK: Ending

    /// When the thread goes on, the call has returned this.
    func finish(with result: Int) {
        var registers = saved
        registers.rax = UInt64(truncatingIfNeeded: result)
        // That has the kernel skip the call.
        registers.orig_rax = .max
        thread.tracee.registers = registers
    }

    /// The kernel turns these two codes of its own into `EINTR` or a new start, as it delivers the signal.
    func interrupt(alwaysRestarts: Bool) throws(CallFailure) {
        if !hasAttempted { try perform("getpid") }
        var registers = saved
        registers.rax = UInt64(truncatingIfNeeded: alwaysRestarts ? -513 : -512)
        thread.tracee.registers = registers
    }
}
