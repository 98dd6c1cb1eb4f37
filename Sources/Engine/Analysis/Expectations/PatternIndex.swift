import SquallCore
import SquallModel

/// Among the many patterns of expectations or triggers, finds the few that an event may match.
///
/// A pattern is filed under its nodes, its window, and the values that it demands outright, as `name: tick` does.
package struct PatternIndex {
    /// A field that must have one value.
    private struct Key {
        let path: FieldPath
        /// A number has many spellings.
        let isNumber: Bool
    }

    /// The patterns of one type of event that demand values of the same fields.
    private struct Family {
        let kind: EventKind
        let keys: [Key]
        let label: Fingerprint
    }

    /// To try so few is quicker than to look them up.
    private static var mostUnfiled: Int { 4 }

    private var unfiled: [Int] = []
    private var families: [Family] = []
    private var scopes: ScopeIndex = ScopeIndex()

    package init() {}

    /// Each `id` must be higher than the last.
    package mutating func add(_ id: Int, _ pattern: EventPattern, for nodes: NodeSet, during window: Range<Instant>) {
        guard unfiled.count == Self.mostUnfiled else { return unfiled.append(id) }
        let demands = pattern.conditions.compactMap(Self.demand)
        var label = pattern.type.fingerprint
        for (key, _) in demands { label.add(Fingerprint(key.path.text).value, key.isNumber ? 1 : 0) }
        if !families.contains(where: { $0.label == label }) {
            families.append(Family(kind: pattern.type.kind, keys: demands.map(\.key), label: label))
        }
        for (_, value) in demands { label.add(value, 0) }
        scopes.add(id, for: nodes, during: window, under: label)
    }

    /// In rising order. They include all that match, and the caller must still try each.
    package func candidates(for event: Event, on node: NodeID, at time: Instant, _ symbols: borrowing SymbolTable)
        -> [Int]
    {
        guard !families.isEmpty else { return unfiled }
        var found = unfiled
        for family in families where family.kind == event.kind {
            guard let label = Self.label(of: event, in: family, symbols) else { continue }
            scopes.forEach(covering: node, at: time, under: label) { found.append($0) }
        }
        return found.sorted()
    }

    private static func demand(of condition: EventPattern.Condition) -> (key: Key, value: UInt64)? {
        guard condition.choices.count == 1 else { return nil }
        switch condition.choices[0] {
        case .equals(let text): return (Key(path: condition.path, isNumber: false), Fingerprint(text.span).value)
        case .compares(let bound) where bound.comparison == .equal:
            return (Key(path: condition.path, isNumber: true), bits(of: bound.limit))
        case .compares, .differs: return nil
        }
    }

    /// Nil if the event lacks one of the fields.
    private static func label(of event: Event, in family: Family, _ symbols: borrowing SymbolTable) -> Fingerprint? {
        var label = family.label
        for key in family.keys {
            guard let text = key.path.value(in: event, symbols),
                let value = key.isNumber ? Double(decimal: text.text).map(bits) : Fingerprint(text.span).value
            else { return nil }
            label.add(value, 0)
        }
        return label
    }

    /// Zero has two signs.
    private static func bits(of number: Double) -> UInt64 { number == 0 ? 0 : number.bitPattern }
}

extension EventPattern {
    /// Equal for patterns that are written alike.
    package var fingerprint: Fingerprint {
        var fingerprint = type.fingerprint
        for condition in conditions {
            fingerprint.add(Fingerprint(condition.path.text).value, UInt64(condition.choices.count))
            for choice in condition.choices {
                switch choice {
                case .equals(let text): fingerprint.add(Fingerprint(text.span).value, 0)
                case .differs(let text): fingerprint.add(Fingerprint(text.span).value, 1)
                case .compares(let bound):
                    fingerprint.add(bound.limit.bitPattern, Fingerprint(bound.comparison.rawValue).value)
                }
            }
        }
        return fingerprint
    }
}

extension EventType {
    /// Two protocols may keep the fields of one kind of event in different places.
    fileprivate var fingerprint: Fingerprint {
        let slots: [EventField.Slot] = [.first, .second, .third, .fourth]
        var fingerprint = Fingerprint(name)
        for field in fields {
            fingerprint.add(Fingerprint(field.name).value, UInt64(slots.firstIndex(of: field.slot) ?? slots.count))
        }
        return fingerprint
    }
}
