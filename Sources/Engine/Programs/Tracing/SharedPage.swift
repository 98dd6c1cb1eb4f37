import CTracing
import Glibc
import SquallCore

/// The memory that all processes of a node share with Squall: the vDSO, and after it a page with the node's clock and
/// room for the arguments of calls that Squall adds.
final class SharedPage {
    private static var size: Int { Int(squall_page_size) }
    private static var argumentOffset: Int { 128 }

    let file: Descriptor
    let fields: UnsafeMutablePointer<squall_page>
    private let start: UnsafeMutableRawPointer

    init?() {
        guard let file = Descriptor(squall_make_memory_file()), ftruncate(file.number, 2 * Self.size) == 0,
            let start = mmap(nil, 2 * Self.size, PROT_READ | PROT_WRITE, MAP_SHARED, file.number, 0),
            start != MAP_FAILED
        else { return nil }
        self.file = file
        self.start = start
        fields = (start + Self.size).bindMemory(to: squall_page.self, capacity: 1)
        squall_write_vdso(start)
    }

    deinit { munmap(start, 2 * Self.size) }

    /// Where a call that Squall adds can keep what its arguments point to. A thread's stack may have no room to spare.
    static var arguments: Address { squall_vdso_address + Address(size + argumentOffset) }

    /// Maps both pages into a process that has just execed, points it to the vDSO, and replaces the random bytes that
    /// the kernel gave it. `holder` is the process, as the program knows it, that has the file as its descriptor 3.
    static func install(in tracee: Tracee, from holder: pid_t, random: inout RandomStream) throws(CallFailure) {
        try tracee.beforeFirstInstruction { (saved) throws(CallFailure) in
            func call(_ name: String, _ arguments: UInt64...) throws(CallFailure) -> UInt64 {
                let result = try tracee.addCall(after: saved, CallFilter.number(of: name), arguments)
                guard result >= 0 else { throw .error(Int32(-result)) }
                return UInt64(result)
            }
            let (path, page) = (saved.rsp - 256, UInt64(size))
            try tracee.memory.write(all: Array("/proc/\(holder)/fd/3".utf8CString), at: path)
            let file = try call("open", path, UInt64(O_RDWR))
            let sharing = UInt64(MAP_SHARED | MAP_FIXED)
            _ = try call("mmap", squall_vdso_address, page, UInt64(PROT_READ | PROT_EXEC), sharing, file, 0)
            _ = try call("mmap", squall_vdso_address + page, page, UInt64(PROT_READ | PROT_WRITE), sharing, file, page)
            _ = try call("close", file)
            try patchAuxiliaryVector(onStack: saved.rsp, in: tracee.memory, random: &random)
        }
    }

    /// The stack holds the number of arguments, the arguments and the environment, each list with a null at its end,
    /// and then the vector's pairs.
    private static func patchAuxiliaryVector(onStack top: Address, in memory: GuestMemory, random: inout RandomStream)
        throws(CallFailure)
    {
        let (randomBytes, vdso): (UInt64, UInt64) = (25, 33)
        var place = top + 8 * (try memory.read(UInt64.self, at: top) + 2)
        while try memory.read(UInt64.self, at: place) != 0 { place += 8 }
        place += 8
        while case let pair = try memory.read(UInt64.self, count: 2, at: place), pair[0] != 0 {
            if pair[0] == randomBytes { try memory.fill(16, at: pair[1], from: &random) }
            if pair[0] == vdso { try memory.write(squall_vdso_address, at: place + 8) }
            place += 16
        }
    }
}
