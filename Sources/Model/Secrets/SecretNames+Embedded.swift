import SquallCore

/// Secrets that no `:` or `=` comes before.
extension SecretNames {
    /// The text of XML elements with a secret's name, and the passwords of URLs.
    package func embedded(in text: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var start = 0
        while case let sign = text.span.firstIndex(from: start, where: { $0.equal(0x3c) | $0.equal(0x40) }),
            sign < text.count
        {
            let range =
                text[sign] == "<" ? element(at: sign, in: text) : Self.password(before: sign, after: start, in: text)
            if let range, !range.isEmpty { ranges.append(range) }
            start = max(sign + 1, range?.upperBound ?? 0)
        }
        return ranges
    }

    /// JSON Web Tokens, which are known by their shape: three parts in base 64, of which two are objects.
    static func webTokens(in text: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var start = 0
        while let dot = text.span.firstIndex(of: UInt8(ascii: "."), from: start) {
            start = dot + 1
            guard text.span.extracting(start..<text.count).starts(with: "eyJ") else { continue }
            let word = (text[..<dot].lastIndex { !isOfName($0) } ?? -1) + 1
            guard let first = (word..<dot).first(where: { text.span.extracting($0..<dot).starts(with: "eyJ") }) else {
                continue
            }
            start = text[dot...].firstIndex { !isOfName($0) && $0 != "." } ?? text.count
            ranges.append(first..<start)
        }
        return ranges
    }

    /// What follows `Bearer` at the start of a quoted value, wherever an application has put that.
    static func bearerTokens(in text: Bytes) -> [Range<Int>] {
        var ranges: [Range<Int>] = []
        var start = 0
        while let quote = text.span.firstIndex(of: UInt8(ascii: "\""), from: start) {
            start = quote + 1
            guard text.span.extracting(start..<text.count).starts(with: "Bearer ") else { continue }
            let first = start + "Bearer ".utf8.count
            start = text[first...].firstIndex { $0.isOne(of: "\"\\ ") } ?? text.count
            if first < start { ranges.append(first..<start) }
        }
        return ranges
    }

    /// In a line of YAML such as `{secret VALUE}`, whose error quotes it.
    func afterKeysWithoutColons(in line: Bytes) -> [Range<Int>] {
        line.indices.filter { line[$0].isOne(of: "{,") }.compactMap { opening in
            guard let start = line[(opening + 1)...].firstIndex(where: { $0 != " " }),
                let gap = line[start...].firstIndex(where: { !Self.isOfName($0) }), line[gap] == " ",
                includes(line.slice(start..<gap))
            else { return nil }
            let end = line[gap...].firstIndex { $0.isOne(of: ",}:") } ?? line.count
            return gap + 1 < end && end < line.count && line[end] != ":" ? gap + 1..<end : nil
        }
    }

    private func element(at opening: Int, in text: Bytes) -> Range<Int>? {
        guard let nameEnd = text[(opening + 1)...].firstIndex(where: { !Self.isOfName($0) && $0 != ":" }),
            includes(text.slice(opening + 1..<nameEnd)),
            let closing = text[nameEnd...].firstIndex(where: { $0.isOne(of: "<>") }),
            text[closing] == ">", text[closing - 1] != "/"
        else { return nil }
        // A script's `<cookie>` has no end tag, and what follows it is no secret. A quote may end before the tag does.
        let end = text[closing...].firstIndex(of: UInt8(ascii: "<")) ?? text.count
        let isEnded = end + 1 < text.count && text[end + 1].isOne(of: "/\\")
        return isEnded || end == text.count && text[..<opening].last == UInt8(ascii: ">") ? closing + 1..<end : nil
    }

    /// Between the colon and the `@` of `scheme://user:password@`.
    private static func password(before sign: Int, after start: Int, in text: Bytes) -> Range<Int>? {
        guard let slash = text[start..<sign].lastIndex(where: { $0.isOne(of: "/ \"'") }), slash >= 2,
            text.slice(slash - 2..<slash + 1) == "://", let colon = text[slash..<sign].firstIndex(of: UInt8(ascii: ":"))
        else { return nil }
        return colon + 1..<sign
    }
}
