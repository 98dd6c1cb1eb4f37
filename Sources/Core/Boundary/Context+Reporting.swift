/// Events and metrics in plain terms, for a protocol of one's own. Squall's own protocols keep symbols, which is faster.
extension Context {
    /// Tells the application, and so scenarios, traces and monitors. The values are in the order of the type's fields.
    public mutating func emit(_ type: EventType, with values: Bytes...) {
        precondition(values.count <= type.fields.count, "'\(type.name)' has fewer fields than it was given")
        var (labels, data) = ((Symbol.none, Symbol.none, Symbol.none, Symbol.none), Bytes())
        for (field, value) in zip(type.fields, values) {
            switch field.slot {
            case .first: labels.0 = symbol(value)
            case .second: labels.1 = symbol(value)
            case .third: labels.2 = symbol(value)
            case .fourth: labels.3 = symbol(value)
            case .data: data = value
            }
        }
        emit(Event(type.kind, labels.0, labels.1, labels.2, labels.3, data: data))
    }

    /// Says whether the application wants a channel's messages from now on. Those that it lacks count as `missed`.
    public mutating func setSubscribed(_ isSubscribed: Bool, to channel: Bytes) {
        let channel = symbol(channel)
        note(isSubscribed ? .subscribed(channel: channel) : .unsubscribed(channel: channel))
    }

    /// Says that the SDK took a message, which is owed to the channel's other subscribers. `name` is that of its event.
    public mutating func didPublish(_ data: Bytes, named name: Bytes = Bytes(), on channel: Bytes) {
        notePublish(channel: channel, name: name, data: data)
    }

    /// Emits ``EventType/message``. The metrics match it to its publish by the data, and by the name if both have one.
    public mutating func deliver(_ data: Bytes, named name: Bytes = Bytes(), on channel: Bytes) {
        emit(Event(.message, symbol(channel), symbol(name), data: data))
    }
}
