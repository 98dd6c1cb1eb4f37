import SquallCore
import SquallModel

/// Reads the values of YAML nodes, for the readers of a scenario's sections. It knows none of their keys.
///
/// A method that meets an error reports it and returns nil, and reading goes on, so that all errors come at once.
final class ValueReader {
    var environment: Environment
    var variables: Variables = Variables()
    private(set) var log: DiagnosticLog

    init(_ environment: Environment, isTrial: Bool = false) {
        self.environment = environment
        log = DiagnosticLog(isTrial: isTrial)
    }

    func report(_ diagnostic: Diagnostic) { log.add(diagnostic) }

    func report(_ message: String, at position: SourcePosition) { report(Diagnostic(.error, message, at: position)) }

    func fail<Value>(_ message: String, at position: SourcePosition) -> Value? {
        report(message, at: position)
        return nil
    }

    /// Reads a value that may use `$index` and the like. It is checked now with each of `samples`, and if it does use
    /// them, read again whenever it is needed.
    func deferred<Value>(
        _ samples: [Bindings], at position: SourcePosition, _ read: @escaping @Sendable (ValueReader) -> Value?
    ) -> Deferred<Value>? {
        defer { variables.bind(Bindings()) }
        var values: [Value] = []
        for sample in samples {
            variables.bind(sample)
            let known = log.errorCount
            guard let value = read(self), log.errorCount == known else { return nil }
            guard variables.usedBindings else { return Deferred(value) }
            values.append(value)
        }
        return Deferred(values[0]) { [environment, subject = variables.subject] bindings throws(Diagnostic) in
            let reader = ValueReader(environment)
            reader.variables.bind(bindings)
            reader.variables.subject = subject
            if let value = read(reader), !reader.log.hasErrors { return value }
            throw reader.log.diagnostics.first { $0.severity == .error }
                ?? Diagnostic(.error, "this has no value", at: position)
        }
    }

    /// A scalar with its variables filled in, converted by `parse`.
    func scalar<Value>(_ node: YAMLNode?, _ parse: (String) throws(ParseError) -> Value) -> Value? {
        guard let node, !log.hasGivenUp else { return nil }
        guard let text = node.scalar else {
            return fail("expected a single value here; put quotes round text that has brackets", at: node.position)
        }
        guard !node.isBlank else {
            return fail("a value is missing here; add one or remove the key", at: node.position)
        }
        variables.beginScalar()
        do {
            if Template.isLiteral(text) { return try parse(text) }
            let scope = Scope { name throws(ParseError) in
                try self.variables.value(of: name, in: self.environment, after: self.log)
            } chance: { () throws(ParseError) in
                try self.variables.chance(for: text, from: self.environment.random)
            }
            return try parse(Template.expand(text, in: scope))
        } catch {
            return error.message.isEmpty ? nil : fail(error.message, at: node.position)
        }
    }
}
