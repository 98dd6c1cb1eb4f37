import SquallCore

/// Gives each name a number, counting from zero. It hashes far more cheaply than a `Dictionary`.
struct Numbering {
    private(set) var names: [Bytes] = []
    /// By fingerprint. A name whose fingerprint is taken goes under the next free key.
    private var numbers: NumberMap<Int32> = NumberMap()

    var count: Int { names.count }

    subscript(name: Bytes) -> Int? { search(for: name).number }

    /// A new name gets the next number.
    mutating func number(_ name: Bytes) -> Int {
        let (key, number) = search(for: name)
        if let number { return number }
        numbers.set(Int32(names.count), for: key)
        names.append(name)
        return names.count - 1
    }

    mutating func removeLast() {
        numbers.remove(search(for: names[names.count - 1]).key)
        names.removeLast()
    }

    private func search(for name: Bytes) -> (key: Int, number: Int?) {
        var key = Fingerprint(name.span).key
        while let number = numbers[key] {
            if names[Int(number)] == name { return (key, Int(number)) }
            key &+= 1
        }
        return (key, nil)
    }
}
