import SquallCore

/// The users that a subscriber believes present in a channel, with their info. Rosters share both through symbols.
///
/// A class, to take no room in the subscriptions that have none.
package final class Roster {
    /// By their symbols' keys.
    private var users: SparseSet = SparseSet()
    /// The first user's. Where an application gives none, all have the same.
    private var usualInfo: Symbol?
    private var otherInfo: [Symbol: Symbol] = [:]
    /// Entries beyond a user's first, which only a faulty SDK has.
    private var repeats: [Symbol] = []
    package private(set) var membership: Membership = Membership()

    package init() {}

    package var count: Int { membership.count }

    package func add(_ user: Span<UInt8>, info: Span<UInt8>, allowingRepeat: Bool = false, _ context: inout Context) {
        let symbol = context.symbol(user)
        let isRepeat = !users.insert(symbol.key)
        let usual = usualInfo ?? context.symbol(info)
        usualInfo = usual
        if !context.symbols.spells(usual, as: info) {
            otherInfo[symbol] = context.symbol(info)
        } else if isRepeat {
            otherInfo[symbol] = nil
        }
        if isRepeat && allowingRepeat { repeats.append(symbol) }
        if !isRepeat || allowingRepeat { membership.add(key: Fingerprint(user).key) }
    }

    package func remove(_ user: Bytes, _ context: inout Context) {
        let symbol = context.symbol(user)
        if let index = repeats.firstIndex(of: symbol) {
            repeats.remove(at: index)
        } else if users.remove(symbol.key) {
            otherInfo[symbol] = nil
        } else {
            return
        }
        membership.remove(user)
    }

    /// In the order of their ids.
    package func members(_ context: borrowing Context) -> [(id: Bytes, info: Bytes)] {
        var members: [(id: Bytes, info: Bytes)] = []
        for user in users.elements.map(Symbol.init(key:)) + repeats {
            members.append((context.symbols[user], context.symbols[otherInfo[user] ?? usualInfo ?? .none]))
        }
        return members.sorted { $0.id < $1.id }
    }
}
