import CTracing
import Glibc

/// One thread under ptrace. It is stopped, except within the functions that let it run and wait for it.
struct Tracee {
    enum Stop: Equatable {
        /// It is about to make a system call that the filter does not simply allow.
        case call
        /// It has made this thread or process. After a `vfork` it cannot go on until that execs or ends.
        case cloned(pid_t, isVfork: Bool)
        case execed
        case signal(Int32)
        /// It has begun to end, and has yet to close its files.
        case exiting(status: Int32)
        case gone(status: Int32)
        /// The entry or the exit of a call that is being followed, or a new thread's first stop.
        case step
    }

    private enum Request: Int32 {
        case peek = 1
        case poke = 4
        case resume = 7
        case getRegisters = 12
        case setRegisters = 13
        case step = 24
        case getMessage = 0x4201
        case seize = 0x4206
        case getMask = 0x420a
        case setMask = 0x420b
    }

    /// Follow clones, execs, exits and the filter; mark the stops of calls; and kill it when Squall dies.
    private static var options: UInt { 0x10_00df }
    /// The instruction `syscall`, and its length.
    private static var callInstruction: (code: UInt64, length: UInt64) { (0x050f, 2) }

    let id: pid_t
    /// Told of each wait, which only it can cut short.
    let watchdog: Watchdog

    var memory: GuestMemory { GuestMemory(thread: id) }

    var registers: squall_registers {
        get { fetch(.getRegisters, into: squall_registers()) }
        nonmutating set { _ = fetch(.setRegisters, into: newValue) }
    }

    /// Returns false if the system forbids it.
    func seize() -> Bool { squall_ptrace(Request.seize.rawValue, id, 0, Self.options) == 0 }

    func resume(delivering signal: Int32 = 0) -> Stop {
        release(delivering: signal)
        return wait()
    }

    /// Lets it run, and does not wait for it.
    func release(delivering signal: Int32 = 0) { squall_ptrace(Request.resume.rawValue, id, 0, UInt(signal)) }

    func wait() -> Stop {
        var status: Int32 = 0
        watchdog.beginWait(for: id)
        defer { watchdog.endWait() }
        while waitpid(id, &status, __WALL) < 0 { if errno != EINTR { return .gone(status: SIGKILL) } }
        guard status & 0xff == 0x7f else { return .gone(status: status) }
        let (signal, event) = (status >> 8 & 0xff, status >> 16)
        switch event {
        case 0: return signal == SIGTRAP | 0x80 ? .step : .signal(signal)
        case 1, 2, 3: return .cloned(message, isVfork: event == 2)
        case 4: return .execed
        case 6: return .exiting(status: message)
        case 7: return .call
        default: return .step
        }
    }

    /// Waits until a thread that was killed, or has begun to end, is no more.
    func reap() { while true { if case .gone = resume() { return } } }

    // MARK: Calls of Squall's choosing

    /// At the entry of a call, has the thread make this one in its place. It is then at that call's exit.
    func replaceCall(_ saved: squall_registers, with number: Int, _ arguments: [UInt64]) throws(CallFailure) -> Int {
        var changed = saved.calling(with: arguments)
        changed.orig_rax = UInt64(number)
        registers = changed
        try step()
        return Int(truncatingIfNeeded: registers.rax)
    }

    /// At the exit of a call, has the thread make a further one, by the same instruction. No signal comes between.
    func addCall(after saved: squall_registers, _ number: Int, _ arguments: [UInt64]) throws(CallFailure) -> Int {
        var changed = saved.calling(with: arguments)
        changed.rax = UInt64(number)
        changed.rip -= Self.callInstruction.length
        registers = changed
        let mask = fetch(.getMask, into: UInt64(0), at: 8)
        _ = fetch(.setMask, into: UInt64.max, at: 8)
        defer { _ = fetch(.setMask, into: mask, at: 8) }
        try step()
        try step()
        return Int(truncatingIfNeeded: registers.rax)
    }

    /// Right after an exec, lets `body` add calls before the program's first instruction.
    func beforeFirstInstruction(_ body: (_ saved: squall_registers) throws(CallFailure) -> Void) throws(CallFailure) {
        try step()
        let start = registers
        let word = fetch(.peek, into: UInt64(0), at: start.rip)
        squall_ptrace(Request.poke.rawValue, id, UInt(start.rip), UInt(Self.callInstruction.code))
        defer {
            squall_ptrace(Request.poke.rawValue, id, UInt(start.rip), UInt(word))
            registers = start
        }
        var afterCall = start
        afterCall.rip += Self.callInstruction.length
        try body(afterCall)
    }

    private func step() throws(CallFailure) {
        while true {
            squall_ptrace(Request.step.rawValue, id, 0, 0)
            switch wait() {
            case .step: return
            case .exiting(let status), .gone(let status): throw .died(status: status)
            case .call, .cloned, .execed, .signal: continue
            }
        }
    }

    private var message: Int32 { Int32(truncatingIfNeeded: fetch(.getMessage, into: UInt64(0))) }

    private func fetch<Value: BitwiseCopyable>(_ request: Request, into value: Value, at address: UInt64 = 0) -> Value {
        var value = value
        _ = withUnsafeMutablePointer(to: &value) {
            squall_ptrace(request.rawValue, id, UInt(address), UInt(bitPattern: $0))
        }
        return value
    }
}

extension squall_registers {
    var arguments: [UInt64] { [rdi, rsi, rdx, r10, r8, r9] }

    /// Those that `arguments` leaves out are zero.
    fileprivate func calling(with arguments: [UInt64]) -> squall_registers {
        func argument(_ index: Int) -> UInt64 { index < arguments.count ? arguments[index] : 0 }
        var copy = self
        copy.rdi = argument(0)
        copy.rsi = argument(1)
        copy.rdx = argument(2)
        copy.r10 = argument(3)
        copy.r8 = argument(4)
        copy.r9 = argument(5)
        return copy
    }
}
