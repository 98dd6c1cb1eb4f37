import SquallCodecs
import SquallCore

extension Bytes {
    /// Replaces each name in brackets that has a value, in one pass so that no value is read as a name.
    package func replacingNames(between open: Unicode.Scalar, and close: Unicode.Scalar, with value: (Bytes) -> Bytes?)
        -> Bytes
    {
        let nameLimit = 64
        var (result, rest) = (Bytes(), self)
        while let (before, after) = rest.split(at: open) {
            let name = after.slice(0..<Swift.min(after.count, nameLimit)).split(at: close)?.before
            result.append(before)
            if let name, let value = value(name) {
                result.append(value)
                rest = after.slice(name.count + 1..<after.count)
            } else {
                result.append(Bytes([UInt8(ascii: open)]))
                rest = after
            }
        }
        result.append(rest)
        return result
    }
}
