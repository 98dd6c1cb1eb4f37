import SquallCore

/// The values that a script's steps write as `<NAME>`.
struct KeptValues {
    private static var nameLimit: Int { 64 }

    private var values: [Bytes: Bytes] = [:]

    mutating func keep(_ pairs: [(name: Bytes, value: Bytes)]) { for (name, value) in pairs { values[name] = value } }

    /// The text with its names replaced, in one pass so that no value is read as a name. One with no value is left as
    /// it is, and the first such is returned too.
    func fill(_ text: Bytes) -> (text: Bytes, unknown: Bytes?) {
        var (result, rest, unknown) = (Bytes(), text, Bytes?.none)
        while let (before, after) = rest.split(at: "<") {
            let name = after.slice(0..<min(after.count, Self.nameLimit)).split(at: ">")?.before ?? Bytes()
            result.append(before)
            if let value = values[name] {
                result.append(value)
                rest = after.slice(name.count + 1..<after.count)
            } else {
                if !name.isEmpty, name.allSatisfy({ $0.isLetter || $0.isDigit || $0 == "_" }) {
                    unknown = unknown ?? name
                }
                result.append("<")
                rest = after
            }
        }
        result.append(rest)
        return (result, unknown)
    }
}
