/// One of an SDK's callbacks, with the fields that `squall explain` lists for it.
public struct NodeEvent: Sendable {
    /// Such as `message`.
    public let name: String
    package let fields: [String: Bytes]

    package init(_ event: Event, of type: EventType, _ symbols: borrowing SymbolTable) {
        var fields: [String: Bytes] = [:]
        for field in type.fields { fields[field.name] = event.value(of: field, symbols) }
        (name, self.fields) = (type.name, fields)
    }

    /// A field as text, which is empty if the event lacks it.
    public subscript(field: String) -> String { fields[field]?.text ?? "" }
}
