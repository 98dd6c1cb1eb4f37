import SquallCodecs
import SquallCore

/// The parameters that a call would pass over, as the SDK does. Each message follows the word `params`.
extension Call {
    var idleParameters: [String] {
        guard let verb else {
            return (parameters["__localCache"]?.members ?? []).map(\.key.text)
                .filter { !["priority", "ttl", "enabled"].contains($0) }
                .map { "has '\($0)' in __localCache, which takes only priority, ttl and enabled" }
        }
        let name = verb == .post ? "data" : "content"
        let isReplaced =
            payload != nil && [.post, .putAttachment].contains(verb) && parameters[named: Bytes(name)] != nil
        return verb.objections(to: parameters)
            + (isReplaced ? ["has '\(name)', which the step's data or size replaces"] : [])
    }
}

extension Requestable.Verb {
    private static let rangeOptions: [String] = [
        "key", "keys", "startkey", "start_key", "endkey", "end_key", "startkey_docid", "endkey_docid", "inclusive_end",
        "descending", "skip", "limit", "include_docs",
    ]
    /// Each option of a query that another one overrides.
    private static let overridden: [(name: String, by: [String])] = [
        ("startkey", ["key"]), ("start_key", ["key", "startkey"]), ("endkey", ["key"]), ("end_key", ["key", "endkey"]),
        ("group", ["group_level"]),
    ]
    /// Each option of a query that refines one of some others.
    private static let refining: [(name: String, of: [String])] = [
        ("startkey_docid", ["startkey", "start_key", "key"]), ("endkey_docid", ["endkey", "end_key", "key"]),
        ("inclusive_end", ["endkey", "end_key", "key", "keys"]),
    ]

    /// Beside a post's members, and `__live`, which fails a call that cannot be live.
    private var parameterNames: [String] {
        switch self {
        case .create, .reset, .destroy: []
        case .post: ["_use_policy", "_use_subkey_separator"]
        case .get: ["docid", "rev", "conflicts"]
        case .delete: ["docid", "rev"]
        case .all: Self.rangeOptions
        case .view: ["ddoc", "view"] + Self.rangeOptions + ["reduce", "group", "group_level"]
        case .putAttachment: ["docid", "name", "content_type", "content"]
        case .getAttachment: ["docid", "name", "rev"]
        case .deleteAttachment: ["docid", "name"]
        case .sync, .pull, .push: ["continuous", "cancel"]
        }
    }

    func objections(to parameters: JSON) -> [String] {
        let given = (parameters.members ?? []).map(\.key).filter { self != .post || !Database.isMember($0) }.map(\.text)
        let choices = parameterNames.isEmpty ? "none" : parameterNames.joined(separator: ", ")
        var objections = given.filter { $0 != "__live" && !parameterNames.contains($0) }.map {
            "has '\($0)', which \(rawValue) does not use; it takes \(choices)"
        }
        let used = given.filter(parameterNames.contains)
        for (name, others) in Self.overridden where used.contains(name) {
            objections += others.filter(used.contains).map { "has '\(name)', which does nothing beside '\($0)'" }
        }
        for (name, others) in Self.refining where used.contains(name) && !others.contains(where: used.contains) {
            objections.append("has '\(name)', which does nothing without '\(others[0])'")
        }
        if self == .post, let policy = parameters["_use_policy"], Database.Policy(policy) == nil,
            !policy.text.contains(UInt8(ascii: "{"))
        {
            let names = Database.Policy.allCases.map(\.rawValue).joined(separator: ", ")
            objections.append("has the _use_policy '\(policy.text.text)', which acts as none; choose from \(names)")
        }
        if self == .post, let policy = parameters["_use_policy"].flatMap(Database.Policy.init) {
            objections += policy.dropped.filter { parameters[named: $0] != nil }.map {
                "has '\($0.text)', which the policy \(policy.rawValue) does not use"
            }
        }
        return objections
    }
}
