import SquallCore
import SquallWire

/// A callback that the application has bound. `message` events come whether or not there is one.
struct Binding {
    let id: Bytes
    /// Nil for a global binding.
    let channel: Bytes?
    /// Nil for every event.
    let event: Bytes?
}

extension Client {
    mutating func bind(_ binding: Binding) {
        bindings.removeAll { $0.id == binding.id }
        bindings.append(binding)
    }

    /// A channel's bindings get an event's data. Global ones get the whole message, errors included.
    func callBindings(for message: Envelope, _ context: inout Context) {
        // The application knows an internal event by its public name.
        let name = message.dialect.map { "\($0.rawValue):\(message.type.rawValue)" } ?? message.event
        let parsed = options.parsesJSON ? try? JSON(parsing: message.data) : nil
        for binding in bindings
        where binding.event ?? name == name && binding.channel ?? message.channel == message.channel {
            var (data, isJSON) = (message.data, parsed != nil)
            if binding.channel == nil {
                let channel = message.channel.isEmpty ? nil : JSON.string(message.channel)
                data = JSON(members: ["event": .string(name), "channel": channel, "data": parsed ?? .string(data)])
                    .encoded()
                isJSON = true
            }
            let form = context.symbol(text: isJSON ? "json" : "text")
            context.emit(
                Event(ClientEvent.callback.kind, context.symbol(binding.id), context.symbol(name), form, data: data))
        }
    }
}
