import SquallCodecs
import SquallCore

/// How a session and its user show on the wire.
enum Session {
    static let proofHeader: Bytes = "X-Convertigo-Authenticated"

    static func proof(of user: Bytes, in session: Bytes) -> Bytes { Crypto.base64(Crypto.sha1("\(session)\(user)")) }

    /// The proof hides the name, but a login has just sent that as one of its parameters.
    static func user(provenBy proof: Bytes, in session: Bytes, among form: Form) -> Bytes? {
        form.fields.first { self.proof(of: $0.value, in: session) == proof }?.value
    }
}

extension HTTPRequest {
    var sessionID: Bytes? { headers.parameter("jsessionid", of: "cookie") }
}

extension HTTPResponse {
    var sessionProof: Bytes? { headers["x-convertigo-authenticated"] }

    /// Repeated headers are joined by commas, and the date in a cookie has one too.
    var cookies: [(name: Bytes, value: Bytes)] {
        (headers["set-cookie"]?.parts(separatedBy: ",") ?? []).compactMap { cookie in
            (cookie.split(at: ";")?.before ?? cookie).trimmed.split(at: "=").map { ($0.before, $0.after) }
        }
    }

    var sessionID: Bytes? { cookies.last { $0.name == "JSESSIONID" }?.value }
}
