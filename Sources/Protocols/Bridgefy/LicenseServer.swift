import SquallCodecs
import SquallCore
import SquallWeb

/// The Internet, as far as a phone needs it: the service that checks API keys.
struct LicenseServer: Machine, OptionGroup {
    typealias Command = Never

    enum Message: String, CaseIterable {
        case license
    }

    static var name: String { "license_server" }
    static var path: Bytes { "/license" }

    private static let status: Key<Int?> = Key(
        "status", .count(atLeast: 200, atMost: 599), "Answers with this HTTP status, and no licence")

    static let role: Role = Role(
        name, "Checks phones' licences, over their access links", stance: .listens,
        options: fields
    ) { LicenseServer($0) }

    private let keys: [Bytes]?
    private let lifetime: Interval
    private let status: Int?
    private var http: HTTPServer = HTTPServer(bodyLimit: .kibibytes(64))

    init(_ read: inout OptionReader) {
        let keys: Texts? = read("api_keys", .texts, "The API keys that the server knows; any by default") {
            $0.secret
                .only(.without(Self.status.field))
        }
        self.keys = keys?.all
        lifetime = read(
            "expires_in", .delay, default: .seconds(365 * 86_400),
            "How long a licence is good for. A phone whose clock is over an hour off gets no licence"
        ) { $0.only(.without(Self.status.field)).sent(in: .seconds(1)) }
        status = read(Self.status)
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { HTTPServer.listen(acceptQueue: nil, &context) }
        http.handle(input, &context)
        while let stream = input.stream, let request = http.nextRequest(on: stream, &context) {
            http.respond(to: request, with: response(to: request, at: context.unixTime), on: stream, &context)
        }
    }

    private func response(to request: HTTPRequest, at time: Interval) -> HTTPResponse {
        if let status { return HTTPResponse(status, headers: HTTPHeaders()) }
        guard request.path == Self.path else { return HTTPResponse(404, text: "Not found") }
        guard let key = (try? JSON(parsing: request.body))?["api_key"]?.string, keys?.contains(key) != false else {
            return HTTPResponse(403, text: "Unknown key")
        }
        return HTTPResponse(
            200, json: ["time": JSON(time.wholeSeconds), "expires": JSON((time + lifetime).wholeSeconds)])
    }
}
