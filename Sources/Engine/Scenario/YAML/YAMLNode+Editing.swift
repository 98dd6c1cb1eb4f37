import SquallCore

/// Making and changing documents, for random faults and for shrinking.
extension YAMLNode {
    /// One step down: a mapping's key, or a list's index.
    package enum Turn: Hashable {
        case key(String)
        case index(Int)
    }

    package typealias Path = [Turn]

    /// A new value is said to stand where this one does.
    package func text(_ text: String) -> YAMLNode {
        YAMLNode(content: .scalar(text, isPlain: true), position: position)
    }

    /// One that reads as just this text.
    func literal(_ text: String) -> YAMLNode {
        YAMLNode(content: .scalar(Self.escaped(text), isPlain: !text.isEmpty), position: position)
    }

    static func escaped(_ text: String) -> String { text.map { $0 == "$" ? "$$" : String($0) }.joined() }

    package func time(_ time: Interval) -> YAMLNode { text(time.spelling) }

    package func list(_ elements: [YAMLNode]) -> YAMLNode { YAMLNode(content: .sequence(elements), position: position) }

    /// Of the values that are not nil.
    package func mapping(_ pairs: [(String, YAMLNode?)]) -> YAMLNode {
        let entries = pairs.compactMap { key, value in value.map { Entry(key: key, position: position, value: $0) } }
        return YAMLNode(content: .mapping(entries), position: position)
    }

    /// Nil for one that uses a variable.
    package var time: Interval? { scalar.flatMap(Interval.init(spelt:)) }

    /// Per second. Nil for one that uses a variable.
    package var rate: Double? { scalar.flatMap { try? Dimension.rate.read($0) } }

    /// Setting nil removes. A new key comes last.
    package subscript(path: some Collection<Turn>) -> YAMLNode? {
        get {
            path.reduce(self) { node, turn -> YAMLNode? in
                switch turn {
                case .key(let key): node?[key]
                case .index(let index): node?.elements?.dropFirst(index).first
                }
            }
        }
        set {
            guard let turn = path.first else {
                self = newValue ?? self
                return
            }
            var child = newValue
            if path.count > 1 {
                child = self[[turn]]
                child?[Array(path.dropFirst())] = newValue
            }
            switch (turn, content) {
            case (.key(let key), .mapping(var entries)):
                let index = entries.firstIndex { $0.key == key } ?? entries.count
                let entry = child.map { [Entry(key: key, position: position, value: $0)] } ?? []
                entries.replaceSubrange(index..<min(index + 1, entries.count), with: entry)
                content = .mapping(entries)
            case (.index(let index), .sequence(var elements)) where index < elements.count:
                elements.replaceSubrange(index...index, with: child.map { [$0] } ?? [])
                content = .sequence(elements)
            default: break
            }
        }
    }

    /// Of everything inside it, each container before its content.
    package var paths: [Path] {
        let children =
            entries?.map { (Turn.key($0.key), $0.value) } ?? (elements ?? []).enumerated().map { (.index($0), $1) }
        return children.flatMap { turn, child in [[turn]] + child.paths.map { [turn] + $0 } }
    }
}

extension YAMLNode.Turn: ExpressibleByStringLiteral {
    package init(stringLiteral key: String) { self = .key(key) }
}

extension Interval {
    /// As a scenario spells a time that is not negative.
    package init?(spelt text: String) {
        guard let seconds = try? Dimension.time.read(text), seconds >= 0 else { return nil }
        self.init(seconds: seconds)
    }

    /// Exactly, in the largest unit that keeps it short.
    var spelling: String {
        guard self != .zero else { return "0s" }
        let units = [
            ("h", 3_600_000_000_000), ("m", 60_000_000_000), ("s", 1_000_000_000), ("ms", 1_000_000), ("us", 1000),
        ]
        let (name, size) = units.first { nanoseconds.isMultiple(of: $0.1) } ?? ("ns", 1)
        return name == "ms" && nanoseconds.magnitude > 1_000_000_000 ? description : String(nanoseconds / size) + name
    }

    /// Rounded down to so many digits.
    package func rounded(toDigits digits: Int) -> Interval {
        let unit = (0..<max(Bytes(decimal: abs(nanoseconds)).count - digits, 0)).reduce(1) { unit, _ in unit * 10 }
        return Interval(nanoseconds: nanoseconds / unit * unit)
    }
}
