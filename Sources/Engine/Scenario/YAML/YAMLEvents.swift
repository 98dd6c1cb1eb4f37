import CYAML
import SquallCore

/// libyaml's parser, as a sequence of Swift values.
final class YAMLEvents {
    struct Event {
        enum Kind {
            case scalar(String, isPlain: Bool)
            case alias(String)
            case sequenceStart, mappingStart
            /// Of a sequence or a mapping.
            case end
            case streamEnd
        }

        let kind: Kind
        let anchor: String?
        let position: SourcePosition
    }

    private let source: SourceText
    // libyaml keeps pointers to both, so they must not move.
    private let parser: UnsafeMutablePointer<yaml_parser_t> = .allocate(capacity: 1)
    private let input: UnsafeMutableBufferPointer<UInt8>

    init(_ source: SourceText) {
        self.source = source
        input = .allocate(capacity: source.bytes.count + 1)
        _ = input.initialize(from: source.bytes)
        yaml_parser_initialize(parser)
        yaml_parser_set_input_string(parser, input.baseAddress, source.bytes.count)
    }

    deinit {
        yaml_parser_delete(parser)
        parser.deallocate()
        input.deallocate()
    }

    func next() throws(Diagnostic) -> Event {
        while true {
            var event = yaml_event_t()
            guard yaml_parser_parse(parser, &event) == 1 else { throw failure() }
            defer { yaml_event_delete(&event) }
            try checkTag(of: event)
            func made(_ kind: Event.Kind, anchor: UnsafeMutablePointer<UInt8>? = nil) -> Event {
                Event(kind: kind, anchor: anchor.map { String(cString: $0) }, position: position(event.start_mark))
            }
            switch event.type {
            case YAML_SCALAR_EVENT:
                let scalar = event.data.scalar
                let text = String(
                    decoding: UnsafeBufferPointer(start: scalar.value, count: scalar.length), as: UTF8.self)
                let isPlain = scalar.plain_implicit == 1
                // JSON quotes all its text, so its null is no word but the lack of a value.
                let isNull = source.isJSON && isPlain && text == "null"
                return made(.scalar(isNull ? "" : text, isPlain: isPlain), anchor: scalar.anchor)
            case YAML_ALIAS_EVENT: return made(.alias(String(cString: event.data.alias.anchor)))
            case YAML_SEQUENCE_START_EVENT: return made(.sequenceStart, anchor: event.data.sequence_start.anchor)
            case YAML_MAPPING_START_EVENT: return made(.mappingStart, anchor: event.data.mapping_start.anchor)
            case YAML_SEQUENCE_END_EVENT, YAML_MAPPING_END_EVENT: return made(.end)
            case YAML_STREAM_END_EVENT, YAML_NO_EVENT: return made(.streamEnd)
            default: continue
            }
        }
    }

    /// In place of ``next()``: the lines below each `|` or `>` that hold its text, up to any fault in the file.
    func blockScalarLines() -> [Range<Int>] {
        var blocks: [Range<Int>] = []
        var token = yaml_token_t()
        while yaml_parser_scan(parser, &token) == 1, token.type != YAML_NO_TOKEN {
            defer { yaml_token_delete(&token) }
            guard token.type == YAML_SCALAR_TOKEN,
                [YAML_LITERAL_SCALAR_STYLE, YAML_FOLDED_SCALAR_STYLE].contains(token.data.scalar.style)
            else { continue }
            // One that ends the file without a line feed ends within its last line.
            let (start, end) = (token.start_mark.line + 1, token.end_mark.line + (token.end_mark.column > 0 ? 1 : 0))
            blocks.append(start..<max(start, end))
        }
        return blocks
    }

    /// Passing over a tag would read `!include a.yaml` as a name, and `!= 5` as 5.
    private func checkTag(of event: yaml_event_t) throws(Diagnostic) {
        let tag: UnsafeMutablePointer<UInt8>? =
            switch event.type {
            case YAML_SCALAR_EVENT: event.data.scalar.tag
            case YAML_SEQUENCE_START_EVENT: event.data.sequence_start.tag
            case YAML_MAPPING_START_EVENT: event.data.mapping_start.tag
            default: nil
            }
        guard let name = tag.map({ String(cString: $0) }), !name.hasPrefix("tag:yaml.org,2002:") else { return }
        // With its `%` escapes undone, a secret could not be found in the message.
        let place = position(event.start_mark)
        let quote = place.excerpt.contains("%") ? "this" : "'\(name)'"
        throw Diagnostic(
            .error, "YAML reads \(quote) as a tag, which a scenario cannot have; put quotes round the whole value",
            at: place)
    }

    private func position(_ mark: yaml_mark_t) -> SourcePosition {
        source.position(line: mark.line, column: mark.column)
    }

    private func failure() -> Diagnostic {
        let state = parser.pointee
        let problem = state.problem.map { String(cString: $0) } ?? "it cannot be read"
        guard state.error != YAML_READER_ERROR else {
            return Diagnostic(
                .error, "broken YAML: \(problem); remove the character here",
                at: source.position(offset: state.problem_offset))
        }
        let place = position(state.problem_mark)
        let opening = position(state.context_mark)
        let context = state.context.map { String(cString: $0) } ?? ""
        let origin = "that starts at line \(opening.line), column \(opening.column)"
        let advice =
            if place.excerpt.prefix(while: \.isWhitespace).contains("\t") {
                "indent with spaces, not tabs"
            } else if place.excerpt.unicodeScalars.dropFirst(place.column - 1).first == "\t" {
                "type a space in place of this tab"
            } else if source.bytes.starts(with: "```".utf8) {
                "remove the Markdown fences round the scenario"
            } else if let line = source.lineWithNoBreakSpace(upTo: place.line) {
                "line \(line) has a no-break space; type a plain one"
            } else if context.hasSuffix("flow mapping") {
                "close the '{' \(origin), and put quotes round any value with a comma, a colon or a bracket"
            } else if context.hasSuffix("flow sequence") {
                "close the '[' \(origin), and put quotes round any value with a comma, a colon or a bracket"
            } else if context.hasSuffix("quoted scalar") {
                "check the closing quote and the backslashes of the text \(origin)"
            } else if context.hasSuffix("simple key") {
                "add a colon and a space to the key \(origin)"
            } else if context.hasSuffix("block mapping") || context.hasSuffix("block collection") {
                "line this up with the block \(origin)"
            } else {
                "check the indentation, and put quotes round a value that has ': ' in it or starts with a symbol"
            }
        return Diagnostic(.error, "broken YAML: \(problem); \(advice)", at: place)
    }
}
