import SquallCodecs
import SquallCore

/// A file as UTF-8 with plain line feeds, however an editor saved it.
struct SourceText {
    let file: String
    let isJSON: Bool
    let bytes: [UInt8]
    let lines: [Substring]
    /// The last that is not empty.
    private let lastLine: Int

    init(file: String, contents: [UInt8]) throws(Diagnostic) {
        self.file = file
        let start = SourcePosition(file: file, line: 1, column: 1, excerpt: "")
        guard !contents.starts(with: [0, 0]), !contents.dropFirst(2).starts(with: [0, 0]) else {
            throw Diagnostic(.error, "this is UTF-32, or no text at all; save the file as UTF-8", at: start)
        }
        let text = Self.withLineFeeds(Self.asUTF8(contents))
        isJSON = file.lowercased().hasSuffix(".json")
        bytes = isJSON ? Self.joiningSurrogates(text) : text
        guard bytes.count <= Limit.lines || bytes.count(where: { $0 == 0x0a }) <= Limit.lines else {
            throw Diagnostic(.error, "this file has more than \(Limit.lines) lines; shorten it", at: start)
        }
        lines = String(decoding: bytes, as: UTF8.self).utf8.split(separator: 0x0a, omittingEmptySubsequences: false)
            .map(Substring.init)
        lastLine = lines.lastIndex { !$0.isEmpty } ?? 0
        if let offset = bytes.span.firstInvalidUTF8 {
            throw Diagnostic(.error, "this is not UTF-8 text; save the file as UTF-8", at: position(offset: offset))
        }
    }

    /// The same file with other text.
    init(_ source: SourceText, lines: [Substring]) {
        file = source.file
        isJSON = source.isJSON
        bytes = Array(lines.joined(separator: "\n").utf8)
        self.lines = lines
        lastLine = lines.lastIndex { !$0.isEmpty } ?? 0
    }

    /// Both count from zero, as libyaml's do. The end of the file counts as the end of its last line.
    func position(line: Int, column: Int) -> SourcePosition {
        var (line, column) = (line, column)
        if line > lastLine { (line, column) = (lastLine, lines[lastLine].unicodeScalars.count) }
        return SourcePosition(file: file, line: line + 1, column: column + 1, excerpt: lines[line])
    }

    func position(offset: Int) -> SourcePosition {
        let before = bytes.prefix(offset)
        let column = before.reversed().prefix { $0 != 0x0a }.count { $0 & 0xc0 != 0x80 }
        return position(line: before.count { $0 == 0x0a }, column: column)
    }

    /// Text copied from a page may have these, and they look like any space.
    func lineWithNoBreakSpace(upTo last: Int) -> Int? {
        lines.prefix(last).lastIndex { $0.contains("\u{a0}") }.map { $0 + 1 }
    }

    /// UTF-16 shows itself by its byte-order mark, or by the zero beside a first character that is ASCII.
    private static func asUTF8(_ contents: [UInt8]) -> [UInt8] {
        if contents.starts(with: [0xef, 0xbb, 0xbf]) { return Array(contents.dropFirst(3)) }
        guard contents.count >= 2 else { return contents }
        let isBigEndian = contents[0] == 0 || contents.starts(with: [0xfe, 0xff])
        guard isBigEndian || contents[1] == 0 || contents.starts(with: [0xff, 0xfe]) else { return contents }
        let units = stride(from: 0, to: contents.count - 1, by: 2).map {
            UInt16(contents[$0 + (isBigEndian ? 0 : 1)]) << 8 | UInt16(contents[$0 + (isBigEndian ? 1 : 0)])
        }
        return Array(String(decoding: units.drop { $0 == 0xfeff }, as: UTF16.self).utf8)
    }

    /// JSON writes a character beyond U+FFFF as two escapes, which libyaml refuses. This writes it as itself.
    private static func joiningSurrogates(_ bytes: [UInt8]) -> [UInt8] {
        var result: [UInt8] = []
        var rest = bytes[...]
        while let first = rest.first {
            let pair = rest.prefix(12)
            if first == "\\", let text = (try? JSON(parsing: Bytes([0x22] + pair + [0x22])))?.string, text.count == 4,
                text[0] >= 0xf0
            {
                result += text
                rest = rest.dropFirst(pair.count)
            } else {
                // An escaped backslash goes as one, so that it starts no escape itself.
                result += rest.prefix(first == "\\" ? 2 : 1)
                rest = rest.dropFirst(first == "\\" ? 2 : 1)
            }
        }
        return result
    }

    private static func withLineFeeds(_ bytes: [UInt8]) -> [UInt8] {
        guard bytes.contains(0x0d) else { return bytes }
        return bytes.indices.compactMap { index in
            if bytes[index] == 0x0d { return 0x0a }
            return bytes[index] == 0x0a && index > 0 && bytes[index - 1] == 0x0d ? nil : bytes[index]
        }
    }
}

extension String {
    /// A text file's contents, however an editor saved them.
    package init(file: String, contents: [UInt8]) throws(FileError) {
        do {
            self.init(decoding: try SourceText(file: file, contents: contents).bytes, as: UTF8.self)
        } catch {
            throw FileError(cannot: "read", file, because: error.message)
        }
    }
}
