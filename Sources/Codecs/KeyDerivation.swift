import COpenSSL
import SquallCore

/// How TLS makes keys from a secret with one hash, from OpenSSL.
package enum KeyDerivation: String, Sendable {
    case sha256 = "SHA256"
    case sha384 = "SHA384"

    /// HKDF-Expand-Label of TLS 1.3, with no context (RFC 8446, section 7.1).
    package func expand(_ secret: Bytes, label: Bytes, count: Int) -> Bytes? {
        let name: Bytes = "tls13 \(label)"
        var info: [UInt8] = []
        info.append(bigEndian: UInt16(count))
        info += [UInt8(name.count)] + name + [0]
        return derive("HKDF", from: secret, context: info, count: count)
    }

    /// The pseudorandom function of TLS 1.2 (RFC 5246, section 5).
    package func prf(_ secret: Bytes, label: Bytes, seed: Bytes, count: Int) -> Bytes? {
        derive("TLS1-PRF", from: secret, context: Array(label) + seed, count: count)
    }

    private func derive(_ function: String, from secret: Bytes, context: [UInt8], count: Int) -> Bytes? {
        var output = [UInt8](zeros: count)
        let status = squall_derive(
            function, rawValue, Array(secret), secret.count, context, context.count, &output, count)
        return status == 1 ? Bytes(output) : nil
    }
}
