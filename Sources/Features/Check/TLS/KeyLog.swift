import SquallCore

/// The secrets of TLS sessions, as programs write them to the file that `SSLKEYLOGFILE` names (RFC 9850).
package final class KeyLog {
    enum Label: String {
        /// The master secret of TLS 1.2. The others are of TLS 1.3.
        case master = "CLIENT_RANDOM"
        case earlyData = "CLIENT_EARLY_TRAFFIC_SECRET"
        case clientHandshake = "CLIENT_HANDSHAKE_TRAFFIC_SECRET"
        case serverHandshake = "SERVER_HANDSHAKE_TRAFFIC_SECRET"
        case clientTraffic = "CLIENT_TRAFFIC_SECRET_0"
        case serverTraffic = "SERVER_TRAFFIC_SECRET_0"
    }

    private struct Key: Hashable {
        let label: Label
        let clientRandom: Bytes
    }

    /// Master secrets by session id and by ticket, since some libraries log nothing when they resume a session.
    var resumable: [Bytes: Bytes] = [:]
    private var secrets: [Key: Bytes] = [:]

    package init() {}

    package var count: Int { secrets.count }
    package var isEmpty: Bool { secrets.isEmpty }

    /// Returns how many secrets the text has, and the numbers of the lines that are neither entries nor comments.
    @discardableResult package func add(_ text: Bytes) -> (secrets: Int, badLines: [Int]) {
        var found = 0
        var badLines: [Int] = []
        // Entries are ASCII, so this drops byte order marks, and the zeros of UTF-16.
        let lines = text.filter { (1..<0x80).contains($0) }.split(separator: 0x0a, omittingEmptySubsequences: false)
        for (number, line) in zip(1..., lines) {
            let words = line.prefix { $0 != "#" }.split { $0.isOne(of: " \t\r") }
            guard !words.isEmpty else { continue }
            guard words.count == 3, let random = Bytes(hex: words[1]), let secret = Bytes(hex: words[2]) else {
                badLines.append(number)
                continue
            }
            guard let label = Label(rawValue: String(decoding: words[0], as: UTF8.self)) else { continue }
            guard random.count == 32, secret.count == 48 || secret.count == 32 && label != .master else {
                badLines.append(number)
                continue
            }
            secrets[Key(label: label, clientRandom: random)] = secret
            found += 1
        }
        return (found, badLines)
    }

    func secret(_ label: Label, for clientRandom: Bytes) -> Bytes? {
        secrets[Key(label: label, clientRandom: clientRandom)]
    }
}

extension Bytes {
    fileprivate init?(hex text: ArraySlice<UInt8>) {
        let digits = text.compactMap(\.hexDigitValue)
        guard digits.count == text.count, digits.count.isMultiple(of: 2) else { return nil }
        self.init((0..<digits.count / 2).map { digits[2 * $0] << 4 | digits[2 * $0 + 1] })
    }
}
