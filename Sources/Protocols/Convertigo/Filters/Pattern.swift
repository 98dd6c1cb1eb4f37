import CPattern
import SquallCore

/// The regular expression of a selector's `$regex`.
final class Pattern {
    private static var lengthLimit: Int { 1024 }
    /// A million steps, which take some tens of milliseconds.
    private static var stepLimit: Int32 { 100 }

    private let compiled: OpaquePointer

    /// Nil if it is malformed or too long.
    init?(_ source: Bytes) {
        guard source.count <= Self.lengthLimit,
            let compiled = squall_pattern_open(source.map(UInt16.init), Int32(source.count), Self.stepLimit)
        else { return nil }
        self.compiled = compiled
    }

    deinit { squall_pattern_close(compiled) }

    func isFound(in text: Bytes) throws(CouchError) -> Bool {
        switch squall_pattern_search(compiled, text.map(UInt16.init), Int32(text.count)) {
        case .found: return true
        case .absent: return false
        case .too_costly: throw .badRequest("A $regex takes too many steps; make it simpler")
        }
    }
}
