/// Options that are declared where they are read. The initialiser is their only list:
///
///     init(_ read: inout OptionReader) {
///         port = read("port", .count(atLeast: 1), default: 80, "The port to dial")
///     }
///
/// It is run once on the defaults to find the ``fields``, so it must read every option whatever the values of the
/// others, and in the order in which `explain` is to show them.
package protocol OptionGroup {
    init(_ read: inout OptionReader)
}

extension OptionGroup {
    package static var fields: [Field] { OptionReader.fields { _ = Self(&$0) } }

    package init(_ settings: Settings) {
        var reader = OptionReader(settings)
        self.init(&reader)
    }
}

/// Gives an ``OptionGroup`` the values of one node's options, or lists the options that the group asks for.
///
/// Kinds, help and constraints are worked out only for the list, so they cost a node nothing.
package struct OptionReader {
    /// Adds what a scenario may give for an option, and when that has an effect.
    package typealias Constrain<Setting: SettingValue> = (Key<Setting>) -> Key<Setting>

    /// Empty while it lists.
    package let settings: Settings
    /// Nil unless it lists.
    private var fields: [Field]?

    package init(_ settings: Settings) { self.settings = settings }

    /// The options that `read` asks for, in order.
    package static func fields(_ read: (inout OptionReader) -> Void) -> [Field] {
        var reader = OptionReader(Settings())
        reader.fields = []
        read(&reader)
        return reader.fields ?? []
    }

    /// Whether the values are only stand-ins, from which nothing costly need be made.
    package var isListing: Bool { fields != nil }

    /// An option with a default.
    package mutating func callAsFunction<Setting: SettingValue>(
        _ name: String, _ kind: @autoclosure () -> Field.Kind, default setting: Setting,
        _ help: @autoclosure () -> String, constrain: Constrain<Setting> = { $0 }
    ) -> Setting {
        if isListing { list(constrain(Key(name, kind(), default: setting, help()))) }
        return given(name) ?? setting
    }

    /// A choice among an enum's cases.
    package mutating func callAsFunction<Choice: SettingValue & CaseIterable & RawRepresentable<String>>(
        _ name: String, default choice: Choice, _ help: @autoclosure () -> String, constrain: Constrain<Choice> = { $0 }
    ) -> Choice {
        if isListing { list(constrain(Key(name, default: choice, help()))) }
        return given(name) ?? choice
    }

    /// An option that is nil unless the scenario gives it.
    package mutating func callAsFunction<Setting: SettingValue>(
        _ name: String, _ kind: @autoclosure () -> Field.Kind, _ help: @autoclosure () -> String,
        constrain: Constrain<Setting?> = { $0 }
    ) -> Setting? {
        if isListing { list(constrain(Key(name, kind(), help()))) }
        return given(name)
    }

    /// An option whose key has a name, because other roles share it or other code refers to it.
    package mutating func callAsFunction<Setting>(_ key: Key<Setting>, constrain: Constrain<Setting> = { $0 })
        -> Setting
    {
        guard isListing else { return settings[key] }
        list(constrain(key))
        // Only a list of nodes may have no default, since the scenario's reader fills it in.
        return key.field.isRequired ? Settings([key.field.name: .nodes([])])[key] : settings[key]
    }

    /// Nodes of a role of which there must be one: all of them, unless the scenario says which.
    package mutating func nodes(_ name: String, ofRole role: String, _ help: @autoclosure () -> String) -> [NodeID] {
        if isListing { list(Key<[NodeID]>(name, .nodes(role: role), help())) }
        return given(name) ?? []
    }

    private mutating func list<Setting>(_ key: Key<Setting>) { fields?.append(key.field) }

    private func given<Setting: SettingValue>(_ name: String) -> Setting? {
        guard let value = settings.value(named: name) else { return nil }
        guard let setting = Setting.reading(value) else { preconditionFailure("the kind and type of '\(name)' differ") }
        return setting
    }
}
