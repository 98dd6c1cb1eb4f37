import SquallCodecs
import SquallCore

/// Numbers users in the order in which they are first heard of, so that a roster is a dense set.
struct UserNumbers {
    /// Further users go by their fingerprints, which take no room here.
    private static var limit: Int { 1 << 16 }

    private var numbers: NumberMap<Int> = NumberMap()

    mutating func number(of user: Span<UInt8>) -> Int {
        let key = Fingerprint(user).key
        if let known = numbers[key] { return known }
        guard numbers.count < Self.limit else { return key }
        numbers.set(numbers.count, for: key)
        return numbers.count - 1
    }

    mutating func set(of list: MemberList) -> SparseSet {
        var set = SparseSet()
        for (id, _) in list.users ?? [] { set.insert(id.withText(in: list.text) { number(of: $0) }) }
        return set
    }
}
