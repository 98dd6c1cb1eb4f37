import SquallCore

/// The calls that one application has made and not undone, in the order in which it would make them again.
struct StandingCalls {
    typealias Call = Applications.Call

    /// Something that a call can be found by.
    private enum Term: Hashable {
        case action(Int)
        case argument(Int, name: String, Value)
        /// One member of a list, or nil for a list that has none.
        case member(Int, name: String, String?)
        case topic(Int, Bytes)
    }

    /// To go through so few is quicker than to index them.
    private static var mostUnindexed: Int { 16 }

    /// Nil where one has ended.
    private var calls: [Call?] = []
    private var vacancies: Int = 0
    /// Positions in `calls`. It is empty while there are few.
    private var index: [Term: Set<Int>] = [:]
    /// By action, for those whose arguments decide whether they stand.
    private var standings: [Int: Standing] = [:]

    var all: [Call] { calls.compactMap { $0 } }

    static func isBegunOrEnded(by call: Call, in role: Role) -> Bool {
        stands(call, in: role) || action(undoneBy: call, in: role) != nil
    }

    /// Takes any call of the application's, and keeps what stands after it.
    mutating func add(_ call: Call, in role: Role) {
        let action = role.actions[call.action]
        for number in role.actions.indices {
            guard let standing = role.actions[number].standing else { continue }
            standings[number] = standing
            revise(positions(of: number, about: standing.touched(action.name, call.arguments))) {
                standing.rest($0, action.name, call.arguments)
            }
        }
        guard !Self.stands(call, in: role) else { return keep(call) }
        for number in role.actions.indices where action.ends.contains(role.actions[number].name) {
            revise(positions(of: number)) { _ in nil }
        }
        guard let ended = Self.action(undoneBy: call, in: role) else { return }
        // An action is undone by fewer arguments than it may have been given.
        let keys = action.arguments.map(\.name).filter { call.arguments.values[$0] != nil }
        revise(positions(of: ended, sharing: keys, with: call.arguments)) {
            Self.rest(of: $0, undoing: call.arguments, by: keys)
        }
    }

    private static func stands(_ call: Call, in role: Role) -> Bool {
        role.actions[call.action].isStanding || role.actions[call.action].standing?.stands(call.arguments) == true
    }

    private static func action(undoneBy call: Call, in role: Role) -> Int? {
        let name = role.actions[call.action].name
        return role.actions.firstIndex { $0.isStanding && $0.undo == name }
    }

    /// What is left of a standing call's arguments, if anything. One that names a list is undone member by member.
    private static func rest(of standing: Settings, undoing undo: Settings, by keys: [String]) -> Settings? {
        let differing = keys.filter { standing.values[$0] != undo.values[$0] }
        guard let key = differing.first else { return nil }
        guard differing.count == 1, case .texts(let held) = standing.values[key],
            case .texts(let undone) = undo.values[key]
        else { return standing }
        var rest = standing
        rest.values[key] = .texts(held.filter { !undone.contains($0) })
        return held.allSatisfy(undone.contains) ? nil : rest
    }

    /// The latest wins where two set the same thing. One with no arguments, as connect, keeps its place ahead.
    private mutating func keep(_ call: Call) {
        let keys = Array(call.arguments.values.keys)
        let equals = positions(of: call.action, sharing: keys, with: call.arguments).filter { calls[$0] == call }
        guard equals.isEmpty || !keys.isEmpty else { return }
        revise(equals) { _ in nil }
        calls.append(nil)
        vacancies += 1
        put(call, at: calls.count - 1)
        if index.isEmpty, calls.count > Self.mostUnindexed { rebuild() }
    }

    private mutating func revise(_ positions: [Int], _ rest: (Settings) -> Settings?) {
        for position in positions {
            guard let held = calls[position] else { continue }
            let left = rest(held.arguments).map { Call(action: held.action, arguments: $0) }
            if left != held { put(left, at: position) }
        }
        if 2 * vacancies > calls.count { rebuild() }
    }

    // MARK: The index

    /// In no order. They include each call of the action that has the same values for `keys`, or in a list some of them.
    private func positions(of action: Int, sharing keys: [String] = [], with arguments: Settings = Settings()) -> [Int]
    {
        guard !index.isEmpty else { return calls.indices.filter { calls[$0]?.action == action } }
        let choices = keys.compactMap { name in
            arguments.values[name].map {
                Self.terms(of: $0, named: name, in: action) + [.member(action, name: name, nil)]
            }
        }
        let found = ([[.action(action)]] + choices).map { $0.compactMap { index[$0] } }
        func size(_ sets: [Set<Int>]) -> Int { sets.reduce(0) { $0 + $1.count } }
        return Array((found.min { size($0) < size($1) } ?? []).joined()).distinct
    }

    /// In no order. They include each call of the action that has one of these topics.
    private func positions(of action: Int, about topics: @autoclosure () -> [Bytes]) -> [Int] {
        index.isEmpty ? positions(of: action) : topics().flatMap { index[.topic(action, $0)] ?? [] }.distinct
    }

    private mutating func put(_ call: Call?, at position: Int) {
        if !index.isEmpty {
            for term in calls[position].map(terms) ?? [] { index[term]?.remove(position) }
            for term in call.map(terms) ?? [] { index[term, default: []].insert(position) }
        }
        vacancies += (call == nil ? 1 : 0) - (calls[position] == nil ? 1 : 0)
        calls[position] = call
    }

    private mutating func rebuild() {
        let all = all
        calls = all
        vacancies = 0
        index = [:]
        guard all.count > Self.mostUnindexed else { return }
        for (position, call) in all.enumerated() {
            for term in terms(of: call) { index[term, default: []].insert(position) }
        }
    }

    private func terms(of call: Call) -> [Term] {
        let arguments = call.arguments.values.flatMap { Self.terms(of: $0.value, named: $0.key, in: call.action) }
        let topics = standings[call.action]?.topics(call.arguments) ?? []
        return [.action(call.action)] + arguments + topics.map { .topic(call.action, $0) }
    }

    private static func terms(of value: Value, named name: String, in action: Int) -> [Term] {
        guard case .texts(let members) = value else { return [.argument(action, name: name, value)] }
        return members.isEmpty ? [.member(action, name: name, nil)] : members.map { .member(action, name: name, $0) }
    }
}
