import SquallCodecs
import SquallCore
import SquallWeb

/// Callbacks that the application has bound. `message` events come whether or not there is one.
extension Client {
    /// Its scope is a channel, or nil for a global binding.
    typealias Binding = Callbacks<Bytes?>.Binding

    /// A channel's bindings get an event's data. Global ones get the whole message, errors included.
    @inline(never) func callBindings(for message: Envelope, _ context: inout Context) {
        // The application knows an internal event by its public name.
        let name = message.dialect.map { "\($0.rawValue):\(message.type.rawValue)" } ?? message.event
        let parsed = options.parsesJSON ? try? JSON(parsing: message.data) : nil
        for binding in bindings.bound(to: name, in: [nil, message.channel]) {
            var (data, isJSON) = (message.data, parsed != nil)
            if binding.scope == nil {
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
