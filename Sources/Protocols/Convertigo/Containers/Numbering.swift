import SquallCore

/// Gives each name a number, counting from zero. It hashes far more cheaply than a `Dictionary`.
struct Numbering {
    private(set) var names: [Bytes] = []
    private var numbers: HashIndex = HashIndex()

    var count: Int { names.count }

    subscript(name: Bytes) -> Int? { number(of: name, hash: name.key) }

    /// A new name gets the next number.
    mutating func number(_ name: Bytes) -> Int {
        let hash = name.key
        if let number = number(of: name, hash: hash) { return number }
        numbers.insert(names.count, hash: hash)
        names.append(name)
        return names.count - 1
    }

    mutating func removeLast() {
        let name = names.removeLast()
        numbers.remove(names.count, hash: name.key)
    }

    private func number(of name: Bytes, hash: Int) -> Int? { numbers.place(hash: hash) { names[$0] == name } }
}
