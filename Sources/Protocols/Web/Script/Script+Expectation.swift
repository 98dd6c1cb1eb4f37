import SquallCodecs
import SquallCore

extension Script {
    /// What an `expect` step waits for.
    struct Expectation {
        enum Form: String, CaseIterable, SettingValue {
            case text, binary, ping, pong, close, request, response
            /// A close frame, or the end of the connection.
            case end
        }

        /// Something that came on a connection.
        struct Arrival {
            let form: Form
            var code: Int?
            var data: Bytes = Bytes()
            /// The protocol's message that it completes.
            var message: Bytes?
        }

        private static let form: Key<Form> = Key(
            "frame", default: .text, "What is to come; end is a close frame or the connection's end")
        private static let code: Key<ClosedRange<Int>?> = Key("code", .range, "A close frame's code, or an HTTP status")
        private static let match: Key<Bytes?> = Key("match", .content, "The exact text, or JSON that it must contain")
        private static let message: Key<Bytes?> = Key(
            "message", .content, "In place of frame and match: what one of the protocol's messages must contain")
        private static let keep: Key<Texts?> = Key(
            "keep", .table, "Names for dotted paths into it; later steps write <NAME> for the value"
        ).warning { $0.settings[absent] ? "keeps nothing of a message that is not to come" : nil }

        static let fields: [Field] = [form.field, code.field, match.field, message.field, keep.field]

        private let form: Form
        private let code: ClosedRange<Int>?
        private let keep: Texts?
        private let isOfMessage: Bool
        private var match: Bytes?

        init(_ arguments: Settings) throws(ScriptError) {
            (form, code) = (arguments[Self.form], arguments[Self.code])
            (match, keep) = (arguments[Self.message] ?? arguments[Self.match], arguments[Self.keep])
            isOfMessage = arguments[Self.message] != nil
            if isOfMessage { try arguments.forbid([Self.form.field, Self.match.field]) }
            guard code == nil || [.close, .end, .response].contains(form) else {
                throw ScriptError(
                    "only a close frame and a response have a 'code'; add frame: close or frame: response")
            }
        }

        /// A name in what is to come that has no value.
        func unknownName(in kept: KeptValues) -> Bytes? { match.flatMap { kept.fill($0).unknown } }

        func filled(from kept: KeptValues) -> Expectation { match.map { matching(kept.fill($0).text) } ?? self }

        /// The same, with another pattern.
        func matching(_ pattern: Bytes) -> Expectation {
            var expectation = self
            expectation.match = pattern
            return expectation
        }

        /// Such as `close 1002` or `text {"event":"pong"}`.
        var text: String {
            let code = code.map {
                $0.lowerBound == $0.upperBound ? "\($0.lowerBound)" : "\($0.lowerBound)-\($0.upperBound)"
            }
            return [isOfMessage ? "message" : form.rawValue, code, match.map { String($0.text.prefix(200)) }].compactMap
            { $0 }.joined(
                separator: " ")
        }

        /// What the step gets of the arrival, if that is what it waits for.
        func content(of arrival: Arrival) -> Bytes? {
            guard isOfMessage || arrival.form == form || form == .end && arrival.form == .close,
                code.map({ arrival.code.map($0.contains) == true }) ?? true,
                let content = isOfMessage ? arrival.message : arrival.data, values(in: content) != nil
            else { return nil }
            guard let match, match != content else { return content }
            guard let pattern = try? JSON(parsing: match), pattern.members != nil || pattern.elements != nil else {
                return nil
            }
            return JSON.string(content).contains(pattern) ? content : nil
        }

        /// Nil if it lacks any of what is to be kept.
        func values(in content: Bytes) -> [(name: Bytes, value: Bytes)]? {
            let wanted = keep?.pairs ?? []
            let found = wanted.compactMap { name, path in
                path.parts(separatedBy: ".").reduce(JSON.string(content)) { $0?.unwrapped[step: $1] }.map {
                    (name, $0.text)
                }
            }
            return found.count == wanted.count ? found : nil
        }
    }
}

extension JSON {
    /// Protocols put JSON inside strings, and a script need not care.
    fileprivate var unwrapped: JSON { string.flatMap { try? JSON(parsing: $0) } ?? self }

    /// Whether this has the pattern's members, and for an array, its elements one for one.
    fileprivate func contains(_ pattern: JSON) -> Bool {
        switch pattern {
        case .object(let wanted):
            let object = unwrapped
            return object.members != nil && wanted.allSatisfy { object[named: $0.key]?.contains($0.value) == true }
        case .array(let wanted):
            guard var elements = unwrapped.elements, elements.count == wanted.count else { return false }
            return wanted.allSatisfy { element in
                elements.firstIndex { $0.contains(element) }.map { elements.remove(at: $0) } != nil
            }
        case .null, .bool, .number, .string:
            return text == pattern.text
        }
    }
}
