import SquallCore
import SquallModel

/// Moves the secrets that scalars spell out into parameters, one for each value.
final class SecretExtraction {
    /// For each parameter that holds a secret, the number of its value.
    private(set) var numbers: [String: Int] = [:]
    /// The parameters that the scenario did not have.
    private(set) var added: [String] = []
    /// The parameters that some scalar refers to.
    private(set) var used: Set<String> = []
    private let search: SecretSearch
    private let declared: [String: String]
    private var holders: [String: String] = [:]
    private var uses: [String: Int] = [:]

    /// `literals` are the parameters that refer to no other.
    init(_ environment: Environment, literals: [String]) {
        search = environment.secretSearch
        declared = environment.parameters
        for name in literals where search.parameters.contains(name) {
            if let value = declared[name], search.isPrivate(value) { hold(value, in: name) }
        }
    }

    func rewrite(_ text: String, _ content: SecretWalk.Content) -> String {
        let result: String
        switch content {
        case .secret(let name): result = rewrite(secret: text, named: name)
        case .secretKey:
            let isParameter = Template.value(ofKey: text, among: declared) != nil
            result = isParameter || !search.isPrivate(text) ? text : "$" + holder(of: text, named: "token")
        case .data(let name?) where !Template.isLiteral(text) || !SecretSearch.isOrdinaryData(text):
            result = rewrite(secret: text, named: name)
        case .data: result = rewrite(around: text, isData: true)
        case .setting: result = text
        case .other: result = rewrite(around: text)
        }
        used.formUnion(Template.variables(in: result))
        return result
    }

    func rewrite(parameter name: String, _ text: String) -> String {
        numbers[name] != nil ? text : rewrite(text, search.parameters.contains(name) ? .secret(name) : .other)
    }

    private func rewrite(secret text: String, named name: String) -> String {
        let parts = Template.parts(of: text)
        return parts.map { part in
            guard let value = part.secret(isAlone: parts.count == 1), search.isPrivate(value) else {
                return part.source
            }
            return parts.count == 1 ? "$" + holder(of: value, named: name) : "$(\(holder(of: value, named: name)))"
        }.joined()
    }

    /// Of a text that is no secret, and may hold some.
    private func rewrite(around text: String, isData: Bool = false) -> String {
        Template.parts(of: text).map { part in
            guard case .literal(let literal) = part else { return part.source }
            let bytes = Bytes(literal)
            let named = Set(Secrets().matches(in: bytes).map(\.range))
            var result = ""
            var start = 0
            for range in search.secrets.matches(in: bytes).map(\.range) {
                // A plain word that is also a password is something else here.
                let value = bytes.slice(range)
                let isNamed = named.contains(range) && !(isData && SecretSearch.isOrdinaryData(value.text))
                guard isNamed || SecretValues.isDistinctive(value) || search.given.contains(value.text),
                    value[0] != "<", value != Bytes.secretMask, search.isPrivate(value.text)
                else { continue }
                result += YAMLNode.escaped(bytes.slice(start..<range.lowerBound).text)
                result += "$(\(holder(of: value.text, named: "secret")))"
                start = range.upperBound
            }
            return result + YAMLNode.escaped(bytes.slice(start..<bytes.count).text)
        }.joined()
    }

    private func holder(of value: String, named key: String) -> String {
        if let name = holders[value] { return name }
        let words = key.lowercased().split { !$0.isASCII || !$0.isLetter }.joined(separator: "_")
        let stem = words.isEmpty ? "secret" : words
        var name: String
        repeat {
            let count = uses[stem, default: 0] + 1
            uses[stem] = count
            name = count == 1 ? stem : "\(stem)_\(count)"
        } while declared[name] != nil
        added.append(name)
        hold(value, in: name)
        return name
    }

    private func hold(_ value: String, in name: String) {
        numbers[name] = holders[value].flatMap { numbers[$0] } ?? holders.count
        holders[value] = holders[value] ?? name
    }
}
