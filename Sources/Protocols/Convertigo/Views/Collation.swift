import CCollation
import SquallCodecs
import SquallCore

/// CouchDB's order of keys, as bytes that are in the same order.
enum Collation {
    // ICU only reads a collator after it is made.
    nonisolated(unsafe) private static let collator: OpaquePointer? = squall_open_collator()

    static func sortKey(of key: JSON) -> Bytes {
        var output: [UInt8] = []
        write(key, to: &output)
        return Bytes(output)
    }

    /// Each value starts with its type's rank, and a list ends with a zero, so a prefix comes first.
    private static func write(_ key: JSON, to output: inout [UInt8]) {
        switch key {
        case .null: output.append(1)
        case .bool(let flag): output.append(flag ? 3 : 2)
        case .number(let digits):
            // Adding zero makes the two zeros one.
            let bits = ((Double(digits) ?? 0) + 0).bitPattern
            output.append(4)
            output.append(bigEndian: bits >> 63 == 0 ? bits | 1 << 63 : ~bits)
        case .string(let text):
            output.append(5)
            output += sortKey(of: text.text)
        case .array(let elements):
            output.append(6)
            for element in elements { write(element, to: &output) }
            output.append(0)
        case .object(let members):
            output.append(7)
            for member in members {
                write(.string(member.key), to: &output)
                write(member.value, to: &output)
            }
            output.append(0)
        }
    }

    private static func sortKey(of text: String) -> ArraySlice<UInt8> {
        guard let collator else { fatalError("ICU has no root collation; install its data") }
        let units = Array(text.utf16)
        var key = [UInt8](zeros: 4 * units.count + 16)
        while true {
            let length = Int(squall_sort_key(collator, units, Int32(units.count), &key, Int32(key.count)))
            guard length > key.count else { return key[..<length] }
            key = [UInt8](zeros: length)
        }
    }
}
