import SquallCodecs
import SquallCore

/// A sequence or a transaction, as a scenario declares it.
struct Procedure {
    /// What makes a reply an error document.
    struct Failure: Error {
        var type: Bytes = "c8o"
        var code: Int = -1
        let message: Bytes
    }

    private static let reply: Key<Bytes?> = Key("reply", .object, "The result, where {NAME} stands for a parameter")
    private static let xml: Key<Bytes?> = Key(
        "xml", .text, "The result as an XML document, where {NAME} stands for a parameter"
    ).refusing {
        do {
            _ = try $0[xml].map(XMLElement.init(parsing:))
            return nil
        } catch {
            return "is malformed: \(error); mend it, or use 'raw' to send it as it is"
        }
    }
    private static let raw: Key<Bytes?> = Key("raw", .text, "A body that is sent just as it is")
    private static let error: Key<Bytes?> = Key("error", .text, "Answer with an error document that has this message")
    private static let code: Key<Int?> = Key("code", .count(atLeast: 0), "The error document's code")
    private static let status: Key<Int?> = Key("status", .count(atLeast: 200, atMost: 599), "The HTTP status")
        .warning { situation in
            let hasBody = [reply.field, xml.field, raw.field, error.field].contains(where: situation.settings.gives)
            let response = HTTPResponse(situation.settings[status] ?? 200, headers: HTTPHeaders())
            return hasBody && !response.mayHaveBody ? "allows no body, so the reply is left out" : nil
        }
    private static let delay: Key<Interval> = Key("delay", .delay, default: .zero, "How long the call takes")
    private static let project: Key<Bytes?> = Key("project", .text, "The only project that has this sequence")
    private static let requires: Key<Texts?> = Key(
        "requires", .table, "Parameters that must have these values, such as a password")
    private static let needsUser: Key<Bool> = Key(
        "authenticated", .flag, default: false, "Whether the session must have a user")
    private static let loginAs: Key<Bytes?> = Key("login_as", .text, "The parameter that names the session's new user")
        .only(.without(error.field))
    private static let logout: Key<Bool> = Key(
        "logout", .flag, default: false, "Whether the call logs the session's user out"
    )
    .only(.without(error.field))

    static let fields: [Field] = [
        reply.field.excluding([xml.field, raw.field, error.field]), xml.field.excluding([raw.field, error.field]),
        raw.field.excluding([error.field]), error.field, code.field.needing(error.field), status.field, delay.field,
        project.field, requires.field, needsUser.field, loginAs.field.excluding([logout.field]), logout.field,
    ]

    private let name: Bytes
    private let settings: Settings

    init(_ name: Bytes, _ settings: Settings) { (self.name, self.settings) = (name, settings) }

    var delay: Interval { settings[Self.delay] }
    var status: Int? { settings[Self.status] }
    var raw: Bytes? { settings[Self.raw] }

    func isOffered(in project: Bytes) -> Bool { settings[Self.project] ?? project == project }

    /// Returns the document of its reply. It changes the user only if it succeeds.
    func run(with parameters: JSON, as user: inout Bytes?, isTyped: Bool) throws(Failure) -> XMLElement {
        guard user != nil || !settings[Self.needsUser] else { throw Failure(message: "Authentication is required") }
        for (name, wanted) in settings[Self.requires]?.pairs ?? [] where parameters[named: name]?.text != wanted {
            throw Failure(type: "project", message: "The parameter \"\(name)\" is missing or wrong")
        }
        if let message = settings[Self.error] {
            throw Failure(
                type: "project", code: settings[Self.code] ?? -1, message: message.filled { parameters[named: $0] })
        }
        let document = try document(with: parameters, isTyped: isTyped)
        if let key = settings[Self.loginAs] {
            guard let name = parameters[named: key]?.string, !name.isEmpty else {
                throw Failure(type: "project", message: "The parameter \"\(key)\" is missing")
            }
            user = name.compacted
        }
        if settings[Self.logout] { user = nil }
        return document
    }

    private func document(with parameters: JSON, isTyped: Bool) throws(Failure) -> XMLElement {
        guard let xml = settings[Self.xml] else {
            let reply = settings[Self.reply].flatMap { try? JSON(parsing: $0) }?.filled { parameters[named: $0] }
            let children = reply?.members?.flatMap { XMLElement.elements($0.key, $0.value, typed: isTyped) }
            return XMLElement("document", children: children ?? [])
        }
        do {
            let root = try XMLElement(parsing: xml).filled { parameters[named: $0] }
            return root.name == "document" ? root : XMLElement("document", children: [root])
        } catch {
            throw Failure(message: "The xml of \"\(name)\" is malformed: \(String(describing: error))")
        }
    }
}

extension Procedure.Failure {
    func document(project: Bytes, _ form: Form) -> XMLElement {
        let names = [
            ("sequence", form["__sequence"]), ("connector", form["__connector"]),
            ("transaction", form["__transaction"]),
        ]
        let attributes = ([("type", type), ("project", project)] + names).compactMap { name, value in
            value.map { XMLElement.Attribute(Bytes(name), $0) }
        }
        let texts: KeyValuePairs<Bytes, Bytes> = [
            "code": "\(code)", "message": message, "details": message, "context": "", "exception": "", "stacktrace": "",
        ]
        let error = XMLElement("error", attributes: attributes, children: texts.map { XMLElement($0, text: $1) })
        return XMLElement("document", children: [error])
    }
}
