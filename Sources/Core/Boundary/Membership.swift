/// A set of users in brief: equal sets give equal values, whatever the order of joining.
@usableFromInline package struct Membership: Hashable, Sendable {
    package private(set) var count: Int = 0
    private var sum: Int = 0

    @usableFromInline package init() {}

    @usableFromInline package mutating func add(_ user: Bytes) { add(key: Fingerprint(user.span).key) }

    @usableFromInline package mutating func remove(_ user: Bytes) { remove(key: Fingerprint(user.span).key) }

    package mutating func add(key: Int) {
        count += 1
        sum &+= key
    }

    package mutating func remove(key: Int) {
        count -= 1
        sum &-= key
    }

    /// As the key of a ``NumberMap``.
    package var key: Int { sum &+ count }

    /// The key of the one user who is in this set and not in the other, if that is all that they differ by.
    package func newcomer(since other: Membership) -> Int? { count == other.count + 1 ? sum &- other.sum : nil }

    /// With the joins and leaves that `changes` has had.
    package func applying(_ changes: Membership) -> Membership {
        var result = self
        result.count += changes.count
        result.sum &+= changes.sum
        return result
    }
}
