import SquallCodecs
import SquallCore
import SquallModel

extension EventPattern {
    package func matches(_ event: Event, _ symbols: borrowing SymbolTable) -> Bool {
        guard event.kind == type.kind else { return false }
        for condition in conditions {
            let value = condition.path.value(in: event, symbols)
            guard condition.choices.contains(where: { $0.admits(value) }) else { return false }
        }
        return true
    }
}

extension EventPattern.Test {
    /// A field that the event lacks differs from everything.
    fileprivate func admits(_ value: Bytes?) -> Bool {
        switch self {
        case .equals(let wanted): value == wanted
        case .differs(let unwanted): value != unwanted
        case .compares(let bound):
            value.flatMap { Double(decimal: $0.text) }.map(bound.admits) ?? (bound.comparison == .unequal)
        }
    }
}

extension FieldPath {
    package func value(in event: Event, _ symbols: borrowing SymbolTable) -> Bytes? {
        event.value(of: field, symbols).flatMap(value)
    }

    /// Follows the members into the field's JSON. A number picks an element of an array.
    package func value(inField text: Bytes) -> Bytes? {
        guard !members.isEmpty else { return text }
        return members.reduce(try? JSON(parsing: text)) { $0?[step: Bytes($1)] }?.text
    }
}
