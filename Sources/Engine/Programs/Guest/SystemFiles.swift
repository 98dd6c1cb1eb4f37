import Glibc
import SquallCore

/// The files through which a program would learn of the real machine, and what it reads in their place.
enum SystemFiles {
    /// Without limits to read, runtimes size themselves by the core and the memory that they are told of.
    static func isHidden(_ path: String) -> Bool { path.hasPrefix("/sys/fs/cgroup/") }

    /// Nil for any other file.
    static func contents(of path: String, for node: ProgramNode, clock: GuestClock) -> String? {
        switch path {
        case "/etc/hosts": node.hosts.file()
        case "/etc/hostname", "/proc/sys/kernel/hostname": node.hostName + "\n"
        case "/etc/nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\nservices: files\nprotocols: files\n"
        case "/etc/resolv.conf": "nameserver 127.0.0.1\n"
        case "/sys/devices/system/cpu/online", "/sys/devices/system/cpu/possible", "/sys/devices/system/cpu/present":
            "0\n"
        case "/proc/loadavg": "0.00 0.00 0.00 1/1 1\n"
        case "/proc/stat": "cpu  0 0 0 0 0 0 0 0 0 0\ncpu0 0 0 0 0 0 0 0 0 0 0\nbtime \(bootTime(clock))\n"
        case "/proc/uptime": "\(clock.reading(of: CLOCK_MONOTONIC).wholeSeconds).00 0.00\n"
        case "/proc/meminfo":
            [("MemTotal", 1), ("MemFree", 2), ("MemAvailable", 2)]
                .map { "\($0): \(SystemCalls.memory.bytes / 1024 / $1) kB\n" }.joined()
        case "/proc/sys/kernel/random/uuid": uuid(&node.random)
        case "/proc/sys/kernel/random/boot_id": "00000000-0000-4000-8000-000000000000\n"
        default: nil
        }
    }

    private static func bootTime(_ clock: GuestClock) -> Int {
        (clock.reading(of: CLOCK_REALTIME) - clock.reading(of: CLOCK_MONOTONIC)).wholeSeconds
    }

    private static func uuid(_ random: inout RandomStream) -> String {
        var bytes = random.bytes(16)
        bytes[6] = bytes[6] & 0x0f | 0x40
        bytes[8] = bytes[8] & 0x3f | 0x80
        return [0..<4, 4..<6, 6..<8, 8..<10, 10..<16].map { Bytes(Array(bytes[$0])).hex.text }.joined(separator: "-")
            + "\n"
    }
}
