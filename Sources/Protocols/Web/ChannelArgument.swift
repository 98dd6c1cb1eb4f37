import SquallCore

/// The arguments that the actions of protocols with channels share.
package enum ChannelArgument {
    package static let channel: Key<Bytes> = Key("channel", .text, "The channel's name")
    package static let event: Key<Bytes> = Key("event", .text, "The event's name")
    package static let bindingID: Key<Bytes> = Key("id", .text, "Names the binding")
}
