import SquallCore

/// What a `$` in a scalar can reach.
struct Scope {
    let variable: (String) throws(ParseError) -> String
    /// A stream for one draw.
    let chance: () throws(ParseError) -> RandomStream
}

/// The inside of `$(...)`: numbers, variables, functions, brackets and `+ - * / // %`. A unit is carried through.
struct Arithmetic {
    private var rest: Substring
    private var depth: Int = 0
    private let scope: Scope

    static func evaluate(_ expression: Substring, in scope: Scope) throws(ParseError) -> String {
        // A lone name may be any text, so that `$(room)s` can end a name before a letter.
        let lone = expression.trimmed
        if !lone.isEmpty, lone[...].variableName.count == lone.count { return try scope.variable(lone) }

        var arithmetic = Arithmetic(rest: expression, scope: scope)
        let result = try arithmetic.sum()
        guard arithmetic.rest.allSatisfy(\.isWhitespace) else { throw arithmetic.unexpected }
        guard result.number.isFinite else { throw ParseError("'$(\(expression))' divides by zero or is too large") }
        return result.text
    }

    private var unexpected: ParseError {
        let place = rest.allSatisfy(\.isWhitespace) ? "it ends too soon" : "'\(rest.trimmed)' is out of place"
        return ParseError(
            "cannot work out this '$(...)': \(place); it takes numbers, parameters, functions, brackets and + - * / // %"
        )
    }

    private mutating func take(_ symbols: String...) -> String? {
        while let first = rest.utf8.first, first <= 0x20 || first >= 0x80, rest.first?.isWhitespace == true {
            rest.removeFirst()
        }
        guard let symbol = symbols.first(where: { rest.utf8.starts(with: $0.utf8) }) else { return nil }
        rest = Substring(rest.utf8.dropFirst(symbol.utf8.count))
        return symbol
    }

    private mutating func sum() throws(ParseError) -> Quantity {
        var left = try product()
        while let symbol = take("+", "-") { left = try Self.combine(left, symbol, product()) }
        return left
    }

    private mutating func product() throws(ParseError) -> Quantity {
        var left = try factor()
        while let symbol = take("*", "//", "/", "%") { left = try Self.combine(left, symbol, factor()) }
        return left
    }

    private mutating func factor() throws(ParseError) -> Quantity {
        depth += 1
        defer { depth -= 1 }
        guard depth < 64 else { throw ParseError("this '$(...)' is nested too deeply; flatten it") }
        if take("-") != nil { return try Self.combine(Quantity(-1, unit: ""), "*", factor()) }
        if take("(") != nil {
            let inner = try sum()
            guard take(")") != nil else { throw unexpected }
            return inner
        }
        _ = take("$")
        let name = rest.variableName
        let word = name.isEmpty ? rest.prefix { $0.isAlphanumeric || $0 == "." } : name
        guard !word.isEmpty else { throw unexpected }
        rest = rest.dropFirst(word.count)
        if !name.isEmpty, take("(") != nil { return try call(String(name)) }
        let text = name.isEmpty ? String(word) : try scope.variable(String(name))
        guard let quantity = Quantity(text) else {
            throw ParseError("arithmetic needs a number, but '\(word)' is '\(text)'")
        }
        return quantity
    }

    private mutating func call(_ name: String) throws(ParseError) -> Quantity {
        let function = try ValueReader.choose(name, "function", among: Function.allCases.map { ($0.rawValue, $0) })
        var arguments = [try sum()]
        while take(",") != nil { arguments.append(try sum()) }
        guard take(")") != nil else { throw unexpected }
        return try function.apply(to: arguments, chance: scope.chance)
    }

    private static func combine(_ left: Quantity, _ symbol: String, _ right: Quantity) throws(ParseError) -> Quantity {
        let (a, b, isSameUnit) = (left.number, right.number, left.unit.lowercased() == right.unit.lowercased())
        switch symbol {
        case "+" where isSameUnit: return Quantity(a + b, unit: left.unit)
        case "-" where isSameUnit: return Quantity(a - b, unit: left.unit)
        case "%" where isSameUnit: return Quantity(a - b * (a / b).rounded(.down), unit: left.unit)
        case "*" where left.unit.isEmpty || right.unit.isEmpty: return Quantity(a * b, unit: left.unit + right.unit)
        case "/" where isSameUnit || right.unit.isEmpty, "//" where isSameUnit || right.unit.isEmpty:
            return Quantity(symbol == "/" ? a / b : (a / b).rounded(.down), unit: isSameUnit ? "" : left.unit)
        default:
            throw ParseError(
                "cannot work out \(left.text) \(symbol) \(right.text); use one unit, or put it after the ')'")
        }
    }
}
