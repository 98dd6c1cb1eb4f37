import SquallCore
import SquallKit

/// A scenario with a marker in secret options and arguments, which are found by walking a protocol's description.
struct PlantedScenario {
    /// A way to give one secret field a value.
    struct Site {
        let role: Role
        let action: ActionDescription?
        let field: Field
        /// The field's value as YAML, with `@` for the secret.
        let template: String
    }

    /// Hexadecimal digits suit every kind of field.
    static let marker: String = "5afe5afe5afe"

    /// What must stand beside an option for it to be used.
    private static let companions: [String: String] = [
        "eventflit.client.secret": "auth_method: inline", "convertigo.client.password": "username: alice",
        "migratorydata.server.secret": "entitlement: jwt",
        "migratorydata.server.entitlement_allow_token": "entitlement: basic",
        "migratorydata.server.entitlement_rules": "entitlement: rules",
    ]

    /// For the protocols whose clients do not `connect`.
    private static let openers: [String: [String]] = ["convertigo": ["{who: the_client, do: call, requestable: .a}"]]

    let description: ProtocolDescription
    let sites: [Site]

    init(_ description: ProtocolDescription, only site: Site? = nil) {
        self.description = description
        sites = site.map { [$0] } ?? description.roles.flatMap(Self.sites)
    }

    /// It passes unless `starts` is set above zero. Every other secret is a parameter, `p0`, `p2` and so on.
    var text: String {
        var parameters = ["starts: 0"]
        var nodes = description.roles.filter { !$0.isScripted }.map { "the_\($0.name): {role: \($0.name)}" }
        var steps = Self.openers[description.name] ?? []
        for (index, site) in sites.enumerated() {
            let secret = Self.marker + String(1000 + index)
            if index.isMultiple(of: 2) { parameters.append("p\(index): \(secret)") }
            let value = site.template.replacing("@", with: index.isMultiple(of: 2) ? "$p\(index)" : secret)
            let companion = Self.companions["\(description.name).\(site.role.name).\(site.field.name)"]
            let options = site.action == nil ? ["\(site.field.name): \(value)"] + [companion].compactMap(\.self) : []
            nodes.append("n\(index): {role: \(site.role.name), options: {\(options.joined(separator: ", "))}}")
            if let action = site.action {
                let required = action.arguments.filter { $0.isRequired && $0 !== site.field }
                let arguments = required.map { "\($0.name): private-a" } + ["\(site.field.name): \(value)"]
                steps.append("{at: 1s, who: n\(index), do: \(action.name), \(arguments.joined(separator: ", "))}")
            }
            for name in ["connect", "start"] where site.role.action(named: name) != nil && !site.role.isScripted {
                steps.append("{who: n\(index), do: \(name)}")
            }
        }
        let last = "n\(sites.count - 1)"
        return """
            protocol: \(description.name)
            duration: 3s
            params: {\(parameters.joined(separator: ", "))}
            nodes: {\(nodes.joined(separator: ", "))}
            timeline: [\(steps.joined(separator: ", "))]
            chaos: {faults: [skew], rate: 1/d}
            expect: [{who: \(last), event: started, count: $starts}]

            """
    }

    private static func sites(of role: Role) -> [Site] {
        func sites(_ fields: [Field], _ action: ActionDescription?) -> [Site] {
            fields.flatMap { field in
                templates(of: field).map { Site(role: role, action: action, field: field, template: $0) }
            }
        }
        return sites(role.options, nil) + role.actions.flatMap { sites($0.arguments, $0) }
    }

    private static func templates(of field: Field) -> [String] {
        switch field.secrecy {
        case .value: ["@"]
        case .names: ["{@: {all: [/a]}}"]
        case nil: templates(of: field.kind)
        }
    }

    private static func templates(of kind: Field.Kind) -> [String] {
        switch kind {
        case .record(let fields): fields.flatMap { field in templates(of: field).map { "{\(field.name): \($0)}" } }
        case .named(let kind): templates(of: kind).map { "{a: \($0)}" }
        case .list(let kind): templates(of: kind).map { "[\($0)]" }
        default: []
        }
    }
}
