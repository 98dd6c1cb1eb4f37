import SquallCodecs
import SquallCore
import SquallModel

/// A conversation of TLS, written as plain text and sealed here.
///
/// No change to a sealed record gets past its tag, so the fuzzer changes the script, and so reaches what is inside.
struct TLSScript {
    /// How a step's content goes on the wire.
    enum Form: UInt8, CaseIterable {
        case raw, record
        /// Sealed records of TLS 1.3.
        case early, handshake, traffic, updated
        /// A sealed record of TLS 1.2.
        case master
    }

    struct Step {
        let fromClient: Bool
        let form: Form
        /// The content type of its record.
        let type: UInt8
        let content: Bytes
    }

    struct Suite {
        /// In TLS 1.2, and in TLS 1.3.
        let numbers: (old: UInt16, new: UInt16)
        let algorithm: AEAD.Algorithm
        let derivation: KeyDerivation
    }

    static let suites: [Suite] = [
        Suite(numbers: (0xc02f, 0x1301), algorithm: .aes128GCM, derivation: .sha256),
        Suite(numbers: (0xc030, 0x1302), algorithm: .aes256GCM, derivation: .sha384),
        Suite(numbers: (0xcca8, 0x1303), algorithm: .chaCha20Poly1305, derivation: .sha256),
        Suite(numbers: (0xc09c, 0x1304), algorithm: .aes128CCM, derivation: .sha256),
    ]
    /// Of both hellos.
    static let random: Bytes = Bytes([UInt8](repeating: 7, count: 32))
    static let keyLog: Bytes = Bytes(
        [
            ("CLIENT_RANDOM", secret(.master, ofClient: true)),
            ("CLIENT_EARLY_TRAFFIC_SECRET", secret(.early, ofClient: true)),
            ("CLIENT_HANDSHAKE_TRAFFIC_SECRET", secret(.handshake, ofClient: true)),
            ("SERVER_HANDSHAKE_TRAFFIC_SECRET", secret(.handshake, ofClient: false)),
            ("CLIENT_TRAFFIC_SECRET_0", secret(.traffic, ofClient: true)),
            ("SERVER_TRAFFIC_SECRET_0", secret(.traffic, ofClient: false)),
        ].map { "\($0) \(random.hex) \($1.hex)\n" }.joined())

    let suiteIndex: Int
    var steps: [Step] = []

    private static func secret(_ form: Form, ofClient: Bool) -> Bytes {
        Bytes([UInt8](repeating: 2 * form.rawValue + (ofClient && form != .master ? 1 : 0), count: 48))
    }

    /// What each step puts on the wire.
    var segments: [(fromClient: Bool, bytes: Bytes)] {
        var counts: [[UInt8]: UInt64] = [:]
        return steps.map { step in
            let key = [step.form.rawValue, step.fromClient ? 1 : 0]
            defer { counts[key, default: 0] += 1 }
            let number = counts[key, default: 0]
            let bytes =
                switch step.form {
                case .raw: step.content
                case .record: Bytes(header(step.type, step.content.count) + step.content)
                case .master: sealedInTLS12(step, number)
                case .early, .handshake, .traffic, .updated: sealedInTLS13(step, number)
                }
            return (step.fromClient, bytes)
        }
    }

    private var suite: Suite { Self.suites[suiteIndex] }

    private func header(_ type: UInt8, _ size: Int) -> [UInt8] { [type, 3, 3, UInt8(size >> 8), UInt8(size & 255)] }

    private func sealedInTLS12(_ step: Step, _ number: UInt64) -> Bytes {
        let (keySize, ivSize) = (suite.algorithm.keySize, suite.algorithm == .chaCha20Poly1305 ? 12 : 4)
        let master = Self.secret(.master, ofClient: true)
        let block = suite.derivation.prf(
            master, label: "key expansion", seed: "\(Self.random)\(Self.random)", count: 99)
        let side = step.fromClient ? 0 : 1
        let key = block?.slice(side * keySize..<(side + 1) * keySize)
        let iv = block.map { Bytes(Array($0.dropFirst(2 * keySize + side * ivSize).prefix(ivSize))) }
        var counter: [UInt8] = []
        counter.append(bigEndian: number)
        let sealed = seal(step.content, counter + header(step.type, step.content.count), key, iv, number)
        let body = (ivSize == 4 ? counter : []) + sealed
        return Bytes(header(step.type, body.count) + body)
    }

    private func sealedInTLS13(_ step: Step, _ number: UInt64) -> Bytes {
        let first = Self.secret(step.form == .updated ? .traffic : step.form, ofClient: step.fromClient)
        let secret = step.form == .updated ? suite.derivation.expand(first, label: "traffic upd", count: 48) : first
        let key = secret.flatMap { suite.derivation.expand($0, label: "key", count: suite.algorithm.keySize) }
        let iv = secret.flatMap { suite.derivation.expand($0, label: "iv", count: 12) }
        let padded = Bytes(Array(step.content) + [step.type] + [UInt8](zeros: Int(number % 3)))
        let header = header(23, padded.count + 16)
        return Bytes(header + seal(padded, header, key, iv, number))
    }

    private func seal(_ plain: Bytes, _ header: [UInt8], _ key: Bytes?, _ iv: Bytes?, _ number: UInt64) -> Bytes {
        var nonce = [UInt8](zeros: 4)
        nonce.append(bigEndian: number)
        for (index, byte) in (iv ?? Bytes()).enumerated() { nonce[index] ^= byte }
        guard let aead = key.flatMap({ AEAD(suite.algorithm, key: $0) }),
            let sealed = aead.seal(plain, header: Bytes(header), nonce: Bytes(nonce))
        else { preconditionFailure("OpenSSL cannot seal") }
        return sealed
    }
}

/// As the fuzzer has it: the suite, and for each step its side and form, its type, two bytes of length and its content.
extension TLSScript {
    init(_ input: Bytes) {
        self.init(suiteIndex: Int(input.first ?? 0) % Self.suites.count)
        var rest = input.slice(min(1, input.count)..<input.count)
        while rest.count >= 4 {
            let head = rest.take(4)
            let content = rest.take(min((Int(head[2]) << 8 | Int(head[3])) & 0x7fff, rest.count))
            let form = Form.allCases[Int(head[0] >> 1) % Form.allCases.count]
            steps.append(Step(fromClient: head[0] & 1 == 1, form: form, type: head[1], content: content))
        }
    }

    var encoded: Bytes {
        var output = [UInt8(suiteIndex)]
        for step in steps {
            output += [step.form.rawValue << 1 | (step.fromClient ? 1 : 0), step.type]
            output.append(bigEndian: UInt16(step.content.count))
            output.append(step.content)
        }
        return Bytes(output)
    }
}
