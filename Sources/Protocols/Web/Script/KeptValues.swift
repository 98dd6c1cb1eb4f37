import SquallCore

/// The values that a script's steps write as `<NAME>`.
struct KeptValues {
    private var values: [Bytes: Bytes] = [:]

    mutating func keep(_ pairs: [(name: Bytes, value: Bytes)]) { for (name, value) in pairs { values[name] = value } }

    /// The text with its names replaced. One with no value is left as it is, and the first such is returned too.
    func fill(_ text: Bytes) -> (text: Bytes, unknown: Bytes?) {
        var unknown: Bytes?
        let filled = text.replacingNames(between: "<", and: ">") { name in
            let isName = !name.isEmpty && name.allSatisfy { $0.isLetter || $0.isDigit || $0 == "_" }
            if isName, values[name] == nil { unknown = unknown ?? name }
            return values[name]
        }
        return (filled, unknown)
    }
}
