import CTracing
import Glibc
import SquallCore

/// An address in a program.
typealias Address = UInt64

/// The memory of a stopped thread's process. A bad address is the program's `EFAULT`.
struct GuestMemory {
    let thread: pid_t

    func read<Value: BitwiseCopyable>(_: Value.Type = Value.self, at address: Address) throws(CallFailure) -> Value {
        try read(Value.self, count: 1, at: address)[0]
    }

    func read<Value: BitwiseCopyable>(_: Value.Type, count: Int, at address: Address) throws(CallFailure) -> [Value] {
        let values = [Value](unsafeUninitializedCapacity: count) { buffer, filled in
            let size = count * MemoryLayout<Value>.stride
            filled = squall_copy(thread, UInt(address), buffer.baseAddress, size, false) ? count : 0
        }
        guard values.count == count else { throw .error(EFAULT) }
        return values
    }

    func write<Value: BitwiseCopyable>(_ value: Value, at address: Address) throws(CallFailure) {
        try write(all: [value], at: address)
    }

    func write<Value: BitwiseCopyable>(all values: [Value], at address: Address) throws(CallFailure) {
        let didCopy = values.withUnsafeBytes {
            squall_copy(thread, UInt(address), UnsafeMutableRawPointer(mutating: $0.baseAddress), $0.count, true)
        }
        guard didCopy else { throw .error(EFAULT) }
    }

    /// For a result that the caller may not want, which it says with a null pointer.
    func offer<Value: BitwiseCopyable>(_ value: Value, at address: Address) throws(CallFailure) {
        if address != 0 { try write(value, at: address) }
    }

    func path(at address: Address) throws(CallFailure) -> String {
        var bytes: [UInt8] = []
        while bytes.count < PATH_MAX {
            // The page after the one that holds the string's end may not exist.
            let start = address &+ Address(bytes.count)
            let piece = try read(UInt8.self, count: 256 - Int(start % 256), at: start)
            bytes += piece.prefix { $0 != 0 }
            if piece.contains(0) { return String(decoding: bytes, as: UTF8.self) }
        }
        throw .error(ENAMETOOLONG)
    }

    func fill(_ count: Int, at address: Address, from random: inout RandomStream) throws(CallFailure) {
        try write(all: random.bytes(count), at: address)
    }
}

/// Why a system call goes no further.
enum CallFailure: Error {
    /// The program is given this `errno`.
    case error(Int32)
    /// Its process is ending, with this status as `wait` gives it.
    case died(status: Int32)
}
