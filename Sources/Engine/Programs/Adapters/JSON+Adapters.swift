import SquallCodecs
import SquallCore

extension JSON {
    /// Options or arguments as an adapter reads them, with their defaults. A time is in seconds, a size in bytes, and a
    /// node is its host name.
    init(_ settings: Settings, fields: [Field], hosts: Hosts) {
        self = .object(
            fields.compactMap { field in
                (settings.value(named: field.name) ?? field.defaultValue).map {
                    Member(Bytes(field.name), JSON($0, of: field.kind, hosts: hosts))
                }
            })
    }

    private init(_ value: SquallCore.Value, of kind: Field.Kind, hosts: Hosts) {
        switch (value, kind) {
        case (.texts(let texts), .table):
            self = .object(
                stride(from: 1, to: texts.count, by: 2).map { Member(Bytes(texts[$0 - 1]), JSON(texts[$0])) })
        case (.bytes(let bytes), .hex): self = .string(bytes.hex)
        case (.record(let record), .record(let fields)): self.init(record, fields: fields, hosts: hosts)
        case (.named(let names, let values), .named(let kind)):
            self = .object(zip(names, values).map { Member(Bytes($0), JSON($1, of: kind, hosts: hosts)) })
        case (.list(let values), .list(let kind)): self = .array(values.map { JSON($0, of: kind, hosts: hosts) })
        case (.text(let text), _): self.init(text)
        case (.texts(let texts), _): self.init(texts)
        case (.bytes(let bytes), _): self = .string(bytes)
        case (.range(let range), _): self = .array([JSON(range.lowerBound), JSON(range.upperBound)])
        case (.flag(let flag), _): self = .bool(flag)
        case (.count(let count), _): self.init(count)
        case (.number(let number), _): self.init(number)
        case (.interval(let interval), _): self.init(interval.seconds)
        case (.size(let size), _): self.init(size.bytes)
        case (.nodes(let nodes), _), (.weighted(let nodes, _), _): self.init(nodes.map(hosts.name))
        case (.cluster(let cluster), _): self.init(cluster.name)
        case (.record, _), (.named, _), (.list, _): self = .null
        }
    }
}

extension Event {
    /// From a line in the form of a trace. Data that is no string is taken as its JSON.
    init(_ type: EventType, from json: JSON, _ context: inout Context) {
        func value(in slot: EventField.Slot) -> Bytes? {
            type.fields.first { $0.slot == slot }.flatMap { json[named: Bytes($0.name)] }.flatMap {
                $0 == .null ? nil : $0.text
            }
        }
        let labels = [.first, .second, .third, .fourth].map { value(in: $0).map { context.symbol($0) } ?? .none }
        self.init(type.kind, labels[0], labels[1], labels[2], labels[3], data: value(in: .data) ?? Bytes())
    }
}
