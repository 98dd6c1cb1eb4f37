/// What a step can tell a node to do.
package struct ActionDescription: Sendable {
    package let name: String
    package let help: String
    package let arguments: [Field]
    /// The action that a step's `for` ends this one with. It is given the same arguments.
    package let undo: String?
    /// Whether an application does this again after a restart, unless it was undone.
    package let isStanding: Bool
    /// Whether the node does this by itself when it starts.
    package let isAutomatic: Bool
    /// Standing actions that it ends whatever their arguments, beside the one that it undoes.
    package let ends: [String]
    /// Nil unless its arguments decide whether it is standing.
    package var standing: Standing?
    /// The databases that a use with these arguments is to replicate, even if its process never gets that far.
    /// `afterCall` says that a call to the server comes first, which may be a login.
    package var replicated: (@Sendable (Settings) -> [(name: Bytes, afterCall: Bool)])?
}

/// Says which uses of an action an application repeats after a restart.
package struct Standing: Sendable {
    package let stands: @Sendable (Settings) -> Bool
    /// What is left of a standing use, if anything, after a later step with this action and these arguments.
    package let rest: @Sendable (Settings, _ action: String, Settings) -> Settings?
    /// A later step leaves a standing use as it is, unless it touches one of that use's topics.
    package let topics: @Sendable (Settings) -> [Bytes]
    package let touched: @Sendable (_ action: String, Settings) -> [Bytes]

    package init(
        if stands: @escaping @Sendable (Settings) -> Bool,
        rest: @escaping @Sendable (Settings, _ action: String, Settings) -> Settings?,
        topics: @escaping @Sendable (Settings) -> [Bytes],
        touched: @escaping @Sendable (_ action: String, Settings) -> [Bytes]
    ) {
        (self.stands, self.rest, self.topics, self.touched) = (stands, rest, topics, touched)
    }
}

/// An action, and how its arguments become a machine's typed command.
public struct Action<Command>: Sendable {
    package private(set) var description: ActionDescription
    @usableFromInline package let command: @Sendable (Settings) -> Command

    /// `undo` is the action that a step's `for` ends this one with. An application does one that `isStanding` again
    /// after a restart, unless it was undone.
    public init(
        _ name: String, _ help: String, arguments: [Field] = [], undo: String? = nil, isStanding: Bool = false,
        isAutomatic: Bool = false,
        ends: [String] = [],
        command: @escaping @Sendable (Settings) -> Command
    ) {
        description = ActionDescription(
            name: name, help: help, arguments: arguments, undo: undo, isStanding: isStanding, isAutomatic: isAutomatic,
            ends: ends)
        self.command = command
    }

    package func standing(_ standing: Standing) -> Action {
        var action = self
        action.description.standing = standing
        return action
    }

    package func replicating(_ databases: @escaping @Sendable (Settings) -> [(name: Bytes, afterCall: Bool)]) -> Action
    {
        var action = self
        action.description.replicated = databases
        return action
    }
}

/// The two ways for a step to give a message's content. An action lists both and reads ``Settings/payload``: a `size`
/// becomes data that starts with a serial number, so that each delivery can be matched to its publish.
public enum Payload {
    package static let data: Key<String> = Key(
        "data", .content, default: "", "The content: text, or a mapping or list that is sent as JSON")
    package static let size: Key<ByteCount?> = Key(
        "size", .size(limit: .mebibytes(64)), "Send this many bytes, starting with a serial number")
    /// For an action's arguments.
    public static let fields: [Field] = [data.field.excluding([size.field]), size.field]
}

extension Settings {
    /// The content that a step gave as ``Payload``.
    public var payload: Bytes { filler ?? Bytes(self[Payload.data]) }
}
