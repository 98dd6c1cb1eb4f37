import SquallCodecs
import SquallCore

extension Script {
    /// Which requests an `accept` step takes.
    struct Admission {
        private static let upgrade: Key<Bool> = Key(
            "upgrade", .flag, default: true, "Whether to agree to the handshake")
        private static let path: Key<Bytes?> = Key(
            "path", .text, "The path to take, where * is any text; for a handshake, the protocol's own by default"
        ).refusing { settings in
            guard let path = settings[path] else { return nil }
            if path.contains(UInt8(ascii: "?")) { return "is compared without the query; remove all from '?' on" }
            return "/*".utf8.contains(path.first ?? 0) ? nil : "could match no request; start it with / or *"
        }

        static let fields: [Field] = [upgrade.field, path.field]

        let upgrades: Bool
        /// A step that expects no connection counts any request.
        private let needsHandshake: Bool
        private let path: Bytes?

        init(_ arguments: Settings) {
            upgrades = arguments[Self.upgrade]
            needsHandshake = upgrades && !arguments[absent]
            path = arguments[Self.path]
        }

        /// A handshake may be malformed, and still be the one that the step waits for.
        func admits(_ request: HTTPRequest, socketPath: Bytes) -> Bool {
            let isHandshake = WebSocketHandshake.isRequested(by: request) || request.headers["sec-websocket-key"] != nil
            return (isHandshake || !needsHandshake)
                && request.path.percentDecoded().matches(wildcards: pattern(socketPath: socketPath))
        }

        /// Such as `a handshake at /socket`.
        func text(socketPath: Bytes) -> String {
            let pattern = pattern(socketPath: socketPath)
            return pattern == "*" ? "a connection" : "a \(needsHandshake ? "handshake" : "request") at \(pattern)"
        }

        private func pattern(socketPath: Bytes) -> Bytes { path ?? (needsHandshake ? socketPath : "*") }
    }
}

extension Bytes {
    /// In the pattern, `*` stands for any text.
    fileprivate func matches(wildcards pattern: Bytes) -> Bool {
        let parts = Array(pattern).split(separator: UInt8(ascii: "*"), omittingEmptySubsequences: false)
        guard parts.count > 1, let first = parts.first, let last = parts.last else { return self == pattern }
        guard starts(with: first) else { return false }
        var rest = Array(self).dropFirst(first.count)
        for part in parts.dropFirst().dropLast() where !part.isEmpty {
            guard let range = rest.firstRange(of: part) else { return false }
            rest = rest[range.upperBound...]
        }
        return rest.suffix(last.count) == last
    }
}
