import SquallCodecs
import SquallCore
import SquallWeb

/// The cookies that calls, logs and replications share, and whose session they are.
struct CookieJar {
    private static let sdkHeaders: HTTPHeaders = HTTPHeaders([
        "User-Agent": "Convertigo Client SDK \(ClientOptions.version)", "x-convertigo-sdk": ClientOptions.version,
    ])

    private var cookieHeader: HTTPHeaders = HTTPHeaders()
    private var cookies: OrderedTable<Bytes, Bytes> = OrderedTable()
    /// The last that a call was answered with.
    private var proof: Bytes?
    private var users: [Bytes: Bytes] = [:]

    var sessionID: Bytes? { cookies["JSESSIONID"] }

    /// What every request carries.
    func headers(host: Bytes) -> HTTPHeaders {
        HTTPHeaders(["Host": host], followedBy: Self.sdkHeaders, cookieHeader)
    }

    /// A proof whose name is unknown stands for it.
    func user(provenBy proof: Bytes?) -> Bytes? { proof.map { users[$0] ?? $0 } }

    /// Takes the answer to a form that was sent in `session`. Returns whether a login came or went.
    mutating func take(_ response: HTTPResponse, to form: Form, sentIn session: Bytes?) -> Bool {
        // Requests that overlap after a session has run out each get a new one, and a login must not be displaced.
        guard session == sessionID || response.sessionProof != nil && response.sessionID != nil else { return false }
        for (name, value) in response.cookies where cookies.keys.count < 64 || cookies[name] != nil {
            cookies.set(value.compacted, for: name.compacted)
            let pairs = zip(cookies.keys, cookies.values).map { "\($0)=\($1)" as Bytes }
            cookieHeader = HTTPHeaders(["Cookie": Bytes(Array(pairs.joined(separator: Array("; ".utf8))))])
        }
        guard response.sessionProof != proof else { return false }
        proof = response.sessionProof?.compacted
        if let proof, let user = Session.user(provenBy: proof, in: sessionID ?? Bytes(), among: form) {
            users[proof] = user
        }
        return true
    }
}
