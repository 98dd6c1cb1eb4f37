import SquallCore

extension Fingerprint {
    /// The same for all spellings of one JSON value, since a real server may parse a message and write it again.
    package init(meaningOf data: Bytes) {
        self = (try? JSON(parsing: data)).map { Fingerprint(meaningOf: $0, isWhole: true) } ?? Fingerprint(data.span)
    }

    private init(meaningOf json: JSON, isWhole: Bool = false) {
        self.init()
        switch json {
        case .null, .bool: add(json.encoded().span)
        // A server may add or take away a level of quotes round the whole.
        case .string(let text): self = isWhole ? Fingerprint(meaningOf: text) : Fingerprint(text.span)
        case .number(let digits): add(((Double(digits) ?? 0) + 0).bitPattern, 1)
        // PHP, for one, writes an empty object as an empty list.
        case .array(let elements): for element in elements { add(Fingerprint(meaningOf: element).value, 2) }
        case .object(let members):
            for member in members.sorted(by: { $0.key < $1.key }) {
                add(Fingerprint(member.key.span).value, Fingerprint(meaningOf: member.value).value)
            }
        }
    }
}
