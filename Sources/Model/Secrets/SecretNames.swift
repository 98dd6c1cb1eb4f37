import SquallCore

/// Finds the values that follow a secret's name: in a query or form, in JSON at any depth of quoting, in XML, in a URL,
/// in a header, or in a line of YAML.
package struct SecretNames: Sendable {
    /// In lower case, and without `-` or `_`.
    private static let endings: [[UInt8]] = [
        "secret", "password", "passwd", "passphrase", "pwd", "token", "authorization", "cookie", "credential",
        "credentials", "apikey", "accesskey", "privatekey", "secretkey", "masterkey", "xauthkey", "xauth", "sessionkey",
        "jwt",
    ].map { Array($0.utf8) }

    /// In YAML: further names of secrets, such as those of parameters.
    package var inSource: Set<Bytes> = []
    /// In YAML: names of mappings whose keys are secrets.
    package var ofMappings: Set<Bytes> = []
    /// In YAML: names that only look like those of secrets.
    package var harmless: Set<Bytes> = []
    /// In YAML: the variables that exist. After a secret's name, any other `$word` is the secret itself.
    package var variables: Set<Bytes> = []

    package init() {}

    /// Whether it is a usual name for a secret, such as `password`, `access_token` or `X-Api-Key`.
    package func includes(_ name: Bytes) -> Bool {
        // Most names fail here, and a trace asks about each of them.
        guard name.count >= 3, name[name.count - 1].lowercased.isOne(of: "tdenlsyh") else {
            return false
        }
        return Self.endings.contains { ending in
            var unmatched = ending.count
            var index = name.count
            while unmatched > 0, index > 0 {
                index -= 1
                if name[index] == "-" || name[index] == "_" { continue }
                guard name[index].lowercased == ending[unmatched - 1] else { return false }
                unmatched -= 1
            }
            return unmatched == 0
        }
    }

    func matches(in text: Bytes, _ scope: Secrets.Scope, isKnown: (Bytes) -> Bool) -> [Secrets.Match] {
        let embedded =
            embedded(in: text) + Self.webTokens(in: text) + (scope == .quoted ? Self.bearerTokens(in: text) : [])
            + (scope == .source ? afterKeysWithoutColons(in: text) : [])
        return afterSigns(in: text, scope, isKnown: isKnown)
            + embedded.filter { scope != .known || isKnown(text.slice($0)) }.map { Secrets.Match(range: $0) }
    }

    private func afterSigns(in text: Bytes, _ scope: Secrets.Scope, isKnown: (Bytes) -> Bool) -> [Secrets.Match] {
        var matches: [Secrets.Match] = []
        var start = 0
        while case let sign = text.span.firstIndex(from: start, where: { $0.equal(0x3a) | $0.equal(0x3d) }),
            sign < text.count
        {
            start = sign + 1
            guard let match = value(afterSignAt: sign, in: text, scope, isKnown: isKnown), !match.range.isEmpty,
                scope != .known || isKnown(text.slice(match.range))
            else { continue }
            start = match.range.upperBound
            // A line that only names a parameter, or leaves a secret out, gives nothing away.
            let value = text.slice(match.range)
            if scope == .source,
                value[0] == "$" && variables.contains(value.slice(1..<value.count)) || Secrets.isPlaceholder(value.text)
            {
                continue
            }
            matches.append(match)
        }
        return matches
    }

    private func value(afterSignAt sign: Int, in text: Bytes, _ scope: Secrets.Scope, isKnown: (Bytes) -> Bool)
        -> Secrets.Match?
    {
        func upTo(_ stops: StaticString, from start: Int, within length: Int = .max) -> Secrets.Match {
            let end = start + min(length, text.count - start)
            return Secrets.Match(range: start..<(text[start..<end].firstIndex { $0.isOne(of: stops) } ?? end))
        }
        let isOfSource = scope == .source && text[sign] == ":"
        var nameEnd = sign
        if isOfSource {
            nameEnd = text.startOfRun(before: sign) { $0.isOne(of: " \t\"'\\") }
        } else if sign > 0, text[sign - 1] == "\"" {
            nameEnd = text.startOfRun(before: sign - 1) { $0 == "\\" }
        }
        let name = text.slice(text.startOfRun(before: nameEnd, Self.isOfName)..<nameEnd)
        let isSecret =
            isOfSource ? inSource.contains(name) || includes(name) && !harmless.contains(name) : includes(name)
        guard isSecret, sign + 1 < text.count else { return nil }
        if text[sign] == "=", let range = Self.quoted(at: sign + 1, in: text), sign + 2 < text.count,
            nameEnd > name.count,
            text[nameEnd - name.count - 1] == " "
        {
            // An attribute of XML.
            return Secrets.Match(range: range)
        }
        if text[sign] == "=" { return text[sign + 1] == "=" ? nil : upTo("&; \"'\\,})]\r\n", from: sign + 1) }

        guard let start = text[(sign + 1)...].firstIndex(where: { $0 != " " }) else { return nil }
        if isOfSource { return sourceValue(of: name, at: start, in: text).map { Secrets.Match(range: $0) } }
        if nameEnd < sign {
            if let range = Self.quoted(at: start, in: text) { return Secrets.Match(range: range) }
            guard text[start].isDigit else { return nil }
            return Secrets.Match(range: upTo(",}] \r\n", from: start).range, quote: text.slice(nameEnd..<sign))
        }
        // In a sentence, such as "bad token: it has expired", what follows is no secret.
        let isHeader = name.contains { $0 == "-" } || ["authorization", "cookie"].contains(name.lowercased)
        // Only a short one needs its name, to be told from other text.
        let match = upTo("\"'\\,}\r\n", from: start, within: isHeader ? .max : 16)
        return isHeader || isKnown(text.slice(match.range)) ? match : nil
    }

    /// A secret's own quotes, commas and brackets are what breaks a line, so it ends only where the line makes sense again.
    private func sourceValue(of name: Bytes, at start: Int, in line: Bytes) -> Range<Int>? {
        if let range = Self.quoted(at: start, in: line) {
            let closing = line[range.upperBound...].firstIndex { $0 != "\\" } ?? line.count
            if Self.resumes(at: min(closing + 1, line.count), in: line) { return range }
        }
        if line[start] == "{" {
            if ofMappings.contains(name) { return start + 1..<line.count }
            if Self.isEntry(at: start + 1, in: line) { return nil }
        }
        let isList = line[start] == "["
        guard isList || line[..<start].contains(where: { $0.isOne(of: "{[") }) else { return start..<line.count }
        let end = (start + 1..<line.count).first { index in
            line[index].isOne(of: isList ? "]" : ",}]") && Self.resumes(at: index, in: line)
        }
        return (isList ? start + 1 : start)..<(end ?? line.count)
    }

    /// Whether what follows is the end of the line, a comment, or another entry, after any closing brackets.
    private static func resumes(at start: Int, in line: Bytes) -> Bool {
        guard let next = line[start...].firstIndex(where: { !$0.isOne(of: " }]") }) else { return true }
        if line[next] == "#" { return line[next - 1] == " " }
        let isClosed = line[start..<next].contains { $0 != " " }
        return line[next] == "," && (isClosed || isEntry(at: next + 1, in: line))
    }

    /// Whether a key starts here, or nothing does.
    private static func isEntry(at start: Int, in line: Bytes) -> Bool {
        let end = line[start...].firstIndex { $0.isOne(of: ":,}]") } ?? line.count
        guard line[start..<end].contains(where: { $0 != " " }) else { return end == line.count || line[end] == "}" }
        guard end < line.count, line[end] == ":" else { return false }
        return end + 1 == line.count || line[end + 1] == " " || line[end - 1] == "\""
    }

    /// What lies between the quotes that open here. In JSON within JSON, backslashes come before each.
    private static func quoted(at start: Int, in text: Bytes) -> Range<Int>? {
        guard let opening = text[start...].firstIndex(where: { $0 != "\\" }), text[opening].isOne(of: "\"'") else {
            return nil
        }
        let escapes = opening - start
        let closing = (opening + 1..<text.count).first { index in
            text[index] == text[opening]
                && (index - text.startOfRun(before: index) { $0 == "\\" }) % (2 * escapes + 2) == escapes
        }
        return opening + 1..<(closing.map { $0 - escapes } ?? text.count)
    }

    static func isOfName(_ byte: UInt8) -> Bool { byte.isLetter || byte.isDigit || byte == "_" || byte == "-" }
}

extension Bytes {
    fileprivate func startOfRun(before end: Int, _ belongs: (UInt8) -> Bool) -> Int {
        var start = end
        while start > 0, belongs(self[start - 1]) { start -= 1 }
        return start
    }
}
