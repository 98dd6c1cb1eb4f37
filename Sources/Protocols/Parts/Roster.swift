import SquallCore

/// The users that a subscriber believes present in a channel.
package struct Roster {
    private var users: Set<Symbol> = []
    package private(set) var membership: Membership = Membership()

    package init() {}

    package mutating func add(_ user: Bytes, _ context: inout Context) {
        if users.insert(context.symbol(user)).inserted { membership.add(user) }
    }

    package mutating func remove(_ user: Bytes, _ context: inout Context) {
        if users.remove(context.symbol(user)) != nil { membership.remove(user) }
    }
}
