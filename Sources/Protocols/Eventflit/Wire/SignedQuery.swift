import SquallCodecs
import SquallCore

/// The query of a request to the HTTP API, read in one pass. Of a field that is given twice, the first counts.
struct SignedQuery {
    /// What its signature covers.
    let canonical: Bytes
    let key: Bytes?
    let timestamp: Bytes?
    let bodyDigest: Bytes?
    let signature: Bytes?

    init(_ text: Bytes) {
        var (key, timestamp, bodyDigest, signature): (Bytes?, Bytes?, Bytes?, Bytes?)
        canonical = Form.canonical(text, omitting: "auth_signature") { name, value in
            if name.equals("auth_key"), key == nil { key = value }
            if name.equals("auth_timestamp"), timestamp == nil { timestamp = value }
            if name.equals("body_md5"), bodyDigest == nil { bodyDigest = value }
            if name.equals("auth_signature"), signature == nil { signature = value }
        }
        (self.key, self.timestamp, self.bodyDigest, self.signature) = (key, timestamp, bodyDigest, signature)
    }

    static func canonical(_ text: Bytes) -> Bytes { Form.canonical(text, omitting: "auth_signature") }
}
