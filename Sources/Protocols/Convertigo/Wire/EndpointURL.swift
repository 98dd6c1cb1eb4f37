import SquallCodecs
import SquallCore

/// Why a call failed, for an `error` event.
struct CallError: Error {
    let code: String
    let message: Bytes

    init(_ code: String, _ message: Bytes) { (self.code, self.message) = (code, message) }

    init(_ error: CouchError) { self.init(error.name, error.reason) }
}

/// `http[s]://HOST[:PORT][/PATH]/projects/PROJECT`. The host and port are checked, but name no node.
struct EndpointURL {
    let isSecure: Bool
    /// Whether it names a port that is not its scheme's own.
    let hasOtherPort: Bool
    let base: Bytes
    let project: Bytes

    init(_ text: Bytes) throws(CallError) {
        guard let (scheme, rest) = text.split(at: "://"), scheme == "http" || scheme == "https" else {
            throw CallError("invalid_url", "'\(text)' does not start with http:// or https://")
        }
        let authority = rest.split(at: "/")?.before ?? rest
        isSecure = scheme == "https"
        let usualPort: Bytes = isSecure ? "443" : "80"
        let (host, port) = authority.split(at: ":") ?? (authority, usualPort)
        hasOtherPort = port != usualPort
        guard !host.isEmpty, port.unsigned() != nil,
            let (base, project) = Self.split(path: rest.slice(authority.count..<rest.count))
        else { throw CallError("invalid_endpoint", "'\(text)' is not SCHEME://HOST[:PORT][/PATH]/projects/PROJECT") }
        (self.base, self.project) = (base.escapedAsTarget, project)
    }

    static func split(path: Bytes) -> (base: Bytes, project: Bytes)? {
        let (project, marker) = (path.parts(separatedBy: "/").last ?? Bytes(), "/projects/" as Bytes)
        guard !project.isEmpty, path.slice(0..<path.count - project.count).ends(with: marker) else { return nil }
        return (path.slice(0..<path.count - marker.count - project.count), project)
    }
}
