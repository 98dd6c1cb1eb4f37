import Glibc
import SquallCore

/// What a program learns of its machine, which is the same everywhere: one core, 8 GiB, and the node's random stream.
struct SystemCalls: CallFamily {
    static var memory: ByteCount { .mebibytes(8 << 10) }

    let node: ProgramNode
    let clock: GuestClock

    var handlers: KeyValuePairs<String, Handler> {
        [
            "getrandom": { try node.giveRandomBytes(to: $0, at: $0[0], count: $0[1]) },
            "uname": name, "sysinfo": information, "getrusage": usage, "getcpu": core, "sched_getaffinity": cores,
            "prctl": control,
            // A program keeps its user and its core, or Squall could not follow it. Its files need not reach a disk.
            "sched_setaffinity setuid setgid setreuid setregid setresuid setresgid setfsuid setfsgid setgroups": done,
            "chown fchown lchown fchownat fsync fdatasync sync syncfs sync_file_range": done,
            // Libraries fall back on calls that Squall can follow.
            "rseq io_uring_setup io_setup timer_create futex_waitv openat2": refusal(ENOSYS),
            "inotify_init inotify_init1": { _ in
                node.remark("asked to watch files, which Squall refuses")
                throw CallFailure.error(ENOSYS)
            },
            "splice tee vmsplice": refusal(EINVAL),
            "ptrace unshare setns chroot mount seccomp perf_event_open bpf": refusal(EPERM),
        ]
    }

    private func done(_ call: Call) -> Reply { .result(0) }

    private func refusal(_ number: Int32) -> Handler { { _ in throw CallFailure.error(number) } }

    private func name(_ call: Call) throws -> Reply {
        let result = try call.attempt()
        let field = MemoryLayout.size(ofValue: utsname().nodename)
        if result == 0 {
            try call.memory.write(all: Array(node.hostName.utf8.prefix(field - 1)) + [0], at: call[0] + Address(field))
        }
        return .result(result)
    }

    private func information(_ call: Call) throws -> Reply {
        // The fields of `struct sysinfo`: uptime, three loads, total and free memory, five more sizes and the unit.
        let uptime = clock.reading(of: CLOCK_MONOTONIC).wholeSeconds
        try call.memory.write(
            all: [uptime, 0, 0, 0, Self.memory.bytes, Self.memory.bytes / 2, 0, 0, 0, 0, 1, 0, 0, 1], at: call[0])
        return .result(0)
    }

    private func usage(_ call: Call) throws -> Reply {
        try call.offerUsage(at: 1)
        return .result(0)
    }

    private func core(_ call: Call) throws -> Reply {
        for address in [call[0], call[1]] { try call.memory.offer(Int32(0), at: address) }
        return .result(0)
    }

    private func cores(_ call: Call) throws -> Reply {
        try call.memory.write(UInt64(1), at: call[2])
        return .result(8)
    }

    /// Squall could not read a process that is not dumpable, and `rdtsc` must go on faulting.
    private func control(_ call: Call) -> Reply {
        let (setDumpable, setTimeStampCounter): (Int32, Int32) = (4, 26)
        return [setDumpable, setTimeStampCounter].contains(call.integer(0)) ? .result(0) : .pass
    }
}

extension ProgramNode {
    /// As from the kernel, a long request may get only a part.
    func giveRandomBytes(to call: Call, at address: Address, count: UInt64) throws(CallFailure) -> Reply {
        let count = Int(min(count, 32 << 20))
        try call.memory.fill(count, at: address, from: &random)
        return .result(count)
    }
}

extension Call {
    /// Says that no resource has been used.
    func offerUsage(at index: Int) throws(CallFailure) {
        guard self[index] != 0 else { return }
        try memory.write(all: [UInt8](repeating: 0, count: MemoryLayout<rusage>.size), at: self[index])
    }
}
