import SquallCodecs
import SquallCore

/// Where a page comes from: a scheme, a host and a port (RFC 6454).
struct WebOrigin: Equatable {
    private let scheme: Bytes
    private let host: Bytes
    /// Nil for the scheme's usual one.
    private let port: Int?

    /// Reads `SCHEME://HOST[:PORT]`, and nothing that has a user, a path or a second origin.
    init?(_ text: Bytes) {
        guard let (scheme, rest) = text.lowercased.split(at: ":"), scheme.first?.isLetter == true,
            scheme.isMade(ofLettersDigitsAnd: "+-."), rest.span.starts(with: "//")
        else { return nil }
        var host = rest.slice(2..<rest.count)
        var port: Int?
        if host.last != UInt8(ascii: "]"), let colon = host.lastIndex(of: UInt8(ascii: ":")) {
            port = host.slice(colon + 1..<host.count).unsigned()
            guard let port, port <= 65_535 else { return nil }
            host = host.slice(0..<colon)
        }
        guard Self.isHost(host) else { return nil }
        self.scheme = scheme
        self.host = host
        self.port = scheme == "http" && port == 80 || scheme == "https" && port == 443 ? nil : port
    }

    /// Whether the page is served by the machine that shows it.
    var isLoopback: Bool {
        guard scheme == "http" || scheme == "https" else { return false }
        let labels = host.parts(separatedBy: ".")
        let isAddress = labels.count == 4 && labels[0] == "127" && labels.allSatisfy { $0.unsigned() ?? 256 < 256 }
        return isAddress || labels.last == "localhost" || host == "[::1]"
    }

    private static func isHost(_ text: Bytes) -> Bool {
        if text.first == UInt8(ascii: "["), text.last == UInt8(ascii: "]") {
            return text.slice(1..<text.count - 1).isMade(ofLettersDigitsAnd: ":")
        }
        return text.parts(separatedBy: ".").allSatisfy { $0.isMade(ofLettersDigitsAnd: "-_") }
    }
}

extension Bytes {
    fileprivate func isMade(ofLettersDigitsAnd others: StaticString) -> Bool {
        !isEmpty && allSatisfy { $0.isLetter || $0.isDigit || $0.isOne(of: others) }
    }
}
