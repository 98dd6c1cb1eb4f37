import SquallCore

/// Replaces `$name`, `$(...)` and `$$` in a scalar.
enum Template {
    enum Part {
        /// With `$$` read as one dollar sign.
        case literal(String)
        /// `$name` or `$(...)`, as written.
        case expression(Substring)

        var source: String {
            switch self {
            case .literal(let text): YAMLNode.escaped(text)
            case .expression(let text): String(text)
            }
        }
    }

    static var tooLong: ParseError {
        ParseError("with this, variables expand to more than \(Limit.text) of text; use 'size'")
    }

    static func isLiteral(_ text: String) -> Bool { !text.utf8.contains(UInt8(ascii: "$")) }

    static func expand(_ text: String, in scope: Scope) throws(ParseError) -> String {
        var result = ""
        var rest = text[...]
        while let dollar = rest.firstIndex(of: "$") {
            result += rest[..<dollar]
            rest = rest[dollar...].dropFirst()
            let name = rest.variableName
            if rest.first == "(" {
                let expression = try bracketed(rest)
                result += try Arithmetic.evaluate(expression, in: scope)
                rest = rest[expression.endIndex...].dropFirst()
            } else if !name.isEmpty {
                result += try scope.variable(String(name))
                rest = rest[name.endIndex...]
            } else if case let braced = rest.dropFirst().variableName, !braced.isEmpty, rest.hasPrefix("{\(braced)}") {
                throw ParseError(
                    "a parameter takes no braces; write $\(braced) or $(\(braced)), or '$$' for a dollar sign")
            } else {
                // A dollar sign that starts nothing, as in a price, stands for itself.
                result += "$"
                if rest.first == "$" { rest = rest.dropFirst() }
            }
            guard result.utf8.count <= Limit.text.bytes else { throw tooLong }
        }
        return result + rest
    }

    /// A key that is a secret may be one parameter. Nil for any other key, which stands for itself.
    static func value(ofKey key: String, among parameters: [String: String]) -> String? {
        key.hasPrefix("$") ? parameters[String(key.dropFirst())] : nil
    }

    /// It takes any text, and leaves errors to ``expand(_:in:)``.
    static func parts(of text: String) -> [Part] {
        var parts: [Part] = []
        var literal = ""
        var rest = text[...]
        while let dollar = rest.firstIndex(of: "$") {
            literal += rest[..<dollar]
            rest = rest[dollar...].dropFirst()
            let end =
                rest.first == "("
                ? (try? bracketed(rest)).map { rest.index(after: $0.endIndex) } ?? rest.endIndex
                : rest.variableName.endIndex
            guard end > rest.startIndex else {
                literal += "$"
                if rest.first == "$" { rest = rest.dropFirst() }
                continue
            }
            parts += (literal.isEmpty ? [] : [.literal(literal)]) + [.expression(text[dollar..<end])]
            literal = ""
            rest = rest[end...]
        }
        literal += rest
        return parts + (literal.isEmpty ? [] : [.literal(literal)])
    }

    /// The words in its expressions, among which are the variables that it uses.
    static func variables(in text: String) -> [String] {
        guard !isLiteral(text) else { return [] }
        return parts(of: text).flatMap { part -> [String] in
            guard case .expression(let source) = part else { return [] }
            return source.prefix { $0 != "." || source.hasPrefix("$(") }.split { !$0.isAlphanumeric && $0 != "_" }
                .map(String.init)
        }
    }

    private static func bracketed(_ text: Substring) throws(ParseError) -> Substring {
        var depth = 0
        for index in text.indices {
            depth += text[index] == "(" ? 1 : text[index] == ")" ? -1 : 0
            if depth == 0 { return text[..<index].dropFirst() }
        }
        throw ParseError("this '$(' is never closed; add ')', or write '$$' for a dollar sign")
    }
}

extension Character {
    /// A value with `$index` is read again for every node, and Unicode's tables are slow.
    var isAlphanumeric: Bool { asciiValue.map { $0.isLetter || $0.isDigit } ?? (isLetter || isNumber) }
    var isSpace: Bool { asciiValue.map { $0 == 0x20 || (0x09...0x0d).contains($0) } ?? isWhitespace }
}

extension Substring {
    /// The variable that this starts with, or nothing. Only `event` goes on past a dot.
    var variableName: Substring {
        func isPart(_ character: Character) -> Bool { character.isAlphanumeric || character == "_" }
        guard first?.isNumber == false else { return prefix(0) }
        let name = prefix(while: isPart)
        guard name == "event" else { return name }
        var path = prefix { isPart($0) || $0 == "." }
        while path.last == "." { path = path.dropLast() }
        return path
    }
}
