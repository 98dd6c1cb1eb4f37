import CTracing
import Glibc

/// The instructions `rdtsc` and `rdtscp`, which would tell the real time, and so are set to fault.
enum TimeStampCounter {
    /// If the thread is stopped at one of them, carries it out at a cycle a nanosecond, and returns true.
    static func emulate(in tracee: Tracee, reading clock: GuestClock) -> Bool {
        var registers = tracee.registers
        let code = (try? tracee.memory.read(UInt8.self, count: 3, at: registers.rip)) ?? []
        guard let instruction = [[0x0f, 0x31], [0x0f, 0x01, 0xf9]].first(where: code.starts) else { return false }
        let cycles = UInt64(clock.reading(of: CLOCK_MONOTONIC).nanoseconds)
        registers.rax = cycles & 0xffff_ffff
        registers.rdx = cycles >> 32
        // The longer one also gives the number of the core.
        if instruction.count == 3 { registers.rcx = 0 }
        registers.rip += UInt64(instruction.count)
        tracee.registers = registers
        return true
    }
}
