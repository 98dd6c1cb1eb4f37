import SquallCodecs
import SquallCore
import SquallModel

/// The secrets of one scenario: what stands in a secret's place, and the parameters that lead there.
///
/// Of `key-$index` it takes the literal part, so its work does not grow with the number of nodes.
struct SecretSearch: Sendable {
    private(set) var secrets: Secrets = Secrets()
    /// The parameters that are secrets, or parts of one.
    private(set) var parameters: Set<String> = []
    /// Those of them that more than a name speaks for.
    private var certain: Set<String> = []
    /// The parameters that stand under a secret's name in a message's data.
    private var inData: Set<String> = []
    /// The defaults of secret fields, which the manual prints.
    private(set) var defaults: Set<Bytes> = []
    /// Those that came from the environment.
    private(set) var given: [String] = []
    private(set) var protocols: [ProtocolDescription] = []

    init() {}

    /// For a file that is not parsed yet, where names are all there is to go by.
    init(_ protocols: [ProtocolDescription], given: [String]) {
        self.protocols = protocols
        self.given = given
        var fields = protocols.flatMap(\.roles).flatMap { $0.options + $0.actions.flatMap(\.arguments) }
        while let field = fields.popLast() {
            fields += field.kind.members
            if case .choice = field.kind { secrets.names.harmless.insert(Bytes(field.name)) }
            guard let secrecy = field.secrecy else { continue }
            secrets.names.inSource.insert(Bytes(field.name))
            if secrecy == .names { secrets.names.ofMappings.insert(Bytes(field.name)) }
            if let value = Bytes.reading(field.defaultValue) { defaults.insert(value) }
        }
        secrets.names.variables = Set(Variables.builtIn.map { Bytes($0) })
        secrets.add(given.flatMap(Secrets.spellings))
    }

    /// `values` are those of the parameters.
    mutating func search(_ root: YAMLNode, parameters values: [String: String]) {
        var templates: [String] = []
        var ofData: [String] = []
        var settings: [String] = []
        _ = SecretWalk.rewrite(root, protocols) { text, content in
            switch content {
            case .secret: templates.append(text)
            case .secretKey:
                templates.append(Template.value(ofKey: text, among: values) == nil ? YAMLNode.escaped(text) : text)
            case .data(let name): ofData += name == nil ? Self.namedSecrets(in: text) : [text]
            case .setting: settings += Template.variables(in: text)
            case .other: templates += Self.namedSecrets(in: text)
            }
            return text
        }
        let declared = root["params"]?.entries ?? []
        secrets.names.variables.formUnion(declared.map { Bytes($0.key) })
        for entry in declared {
            if values[entry.key].map(given.contains) == true { templates.append("$" + entry.key) }
            templates += Self.namedSecrets(in: values[entry.key].map(YAMLNode.escaped) ?? "")
        }
        var found = follow(templates, through: declared, values)
        certain = parameters
        inData = Set(ofData.flatMap(Template.variables))
        let harmless = root.parameters(reachedFrom: settings)
        let named = declared.map(\.key).filter { secrets.names.includes(Bytes($0)) && !harmless.contains($0) }
        ofData.removeAll { Self.isOrdinaryData(Template.value(ofKey: $0, among: values) ?? $0) }
        found += follow(named.map { "$" + $0 } + ofData, through: declared, values)
        for axis in ["vary", "search"].flatMap({ root["sweep"]?[$0]?.entries ?? [] })
        where isSecret(setting: axis.key, in: root) {
            found += follow(axis.value.items.compactMap(\.scalar), through: declared, values)
        }
        secrets.add(found.distinct.filter(isPrivate).flatMap(Secrets.spellings))
        secrets.names.inSource.formUnion(parameters.map { Bytes($0) })
        // The keys themselves are known now, so the rest of their line can be shown.
        secrets.names.ofMappings = []
    }

    /// For a file that cannot be parsed: the parameters that stand after a secret's name are secrets too.
    mutating func search(unparsed contents: [UInt8]) {
        let text = Bytes(contents)
        let lines = Array(text.parts(separatedBy: "\n"))
        // Any key may be a parameter's name.
        for line in lines {
            let keys = line.text.split(separator: ":", omittingEmptySubsequences: false).dropLast()
            let names = keys.compactMap { $0.split { !$0.isAlphanumeric && $0 != "_" }.last }
            secrets.names.variables.formUnion(names.map { Bytes(String($0)) })
        }
        for line in lines where line.contains(where: { $0 == "$" }) {
            // A lone variable is not matched, since it needs no mask.
            let disguised = Bytes(line.map { $0 == "$" ? UInt8(ascii: "_") : $0 })
            for match in secrets.matches(in: disguised, .source) {
                secrets.names.inSource.formUnion(Template.variables(in: line.slice(match.range).text).map { Bytes($0) })
            }
        }
        // A value may stand on the line below its name.
        var below: [Bytes] = []
        for (line, next) in zip(lines, lines.dropFirst()) where next.split(at: ":") == nil {
            guard let (key, rest) = line.split(at: ":"), rest.allSatisfy({ $0.isOne(of: " >|+-") }) else { continue }
            let joined: Bytes = "\(key): \(next)"
            below += secrets.matches(in: joined, .source).map { joined.slice($0.range) }
        }
        secrets.add(below)
    }

    /// Under a name such as `token`, a message may as well hold a page's number or a currency.
    static func isOrdinaryData(_ value: String) -> Bool {
        !Secrets.isPlaceholder(value) && (value.count < 4 || Double(decimal: value) != nil)
    }

    /// Whether a value is worth hiding.
    func isPrivate(_ value: String) -> Bool {
        !value.isEmpty && !defaults.contains(Bytes(value)) && !Secrets.isPlaceholder(value)
    }

    /// Of a parameter, or a path such as `hub.options.secret`.
    func isSecret(setting name: String, in root: YAMLNode) -> Bool {
        guard name.contains(".") else { return parameters.contains(name) }
        let probe = "\u{0}probe"
        var isSecret = false
        _ = SecretWalk.rewrite(root.setting([name: probe]), protocols) { text, content in
            guard text == probe else { return text }
            if case .secret = content { isSecret = true }
            if case .data(secretName: _?) = content { isSecret = true }
            return text
        }
        return isSecret
    }

    /// Quantities are what a sweep is about, so no name is enough to hide them.
    func isSecret(axis name: String, values: [String], in root: YAMLNode) -> Bool {
        if certain.contains(name) || name.contains(".") && isSecret(setting: name, in: root) { return true }
        guard values.contains(where: { Magnitude(spelt: $0) == nil }) else { return false }
        return parameters.contains(name) || inData.contains(name) && !values.allSatisfy(Self.isOrdinaryData)
            || values.contains { secrets.masking($0) != $0 }
    }

    /// The values that these are made of. Both what a parameter was given and what its file says count.
    private mutating func follow(_ templates: [String], through declared: [YAMLNode.Entry], _ values: [String: String])
        -> [String]
    {
        var waiting = templates.distinct
        var found: [String] = []
        while let template = waiting.popLast() {
            let parts = Template.parts(of: template)
            found += parts.compactMap { $0.secret(isAlone: parts.count == 1) }
            for name in Template.variables(in: template) {
                guard let entry = declared.first(where: { $0.key == name }) else {
                    // A password's own dollar sign gives an error, which quotes what follows it.
                    if parts.count > 1, !Variables.builtIn.contains(name) { found.append("$" + name) }
                    continue
                }
                guard parameters.insert(name).inserted else { continue }
                found += values[name].map { [$0] } ?? []
                waiting += entry.value.items.compactMap(\.scalar)
            }
        }
        return found
    }

    /// Those within a longer text, such as a path with `?token=`.
    private static func namedSecrets(in text: String) -> [String] {
        guard text.utf8.contains(where: { $0 == ":" || $0 == "=" }) else { return [] }
        let bytes = Bytes(text)
        return Secrets().matches(in: bytes).map { bytes.slice($0.range).text }.filter { !$0.hasPrefix("<") }
    }
}

extension Template.Part {
    /// As a part of a secret. The `Bearer ` before a variable is none, and nor is a separator.
    func secret(isAlone: Bool) -> String? {
        guard case .literal(let text) = self else { return nil }
        return isAlone || text.utf8.count > 3 && !["Bearer ", "Basic "].contains(text) ? text : nil
    }
}

extension Field.Kind {
    fileprivate var members: [Field] {
        switch self {
        case .record(let fields): fields
        case .named(let kind), .list(let kind): kind.members
        default: []
        }
    }
}
