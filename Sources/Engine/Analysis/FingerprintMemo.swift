import SquallCore

/// Remembers the fingerprint of the last bytes that it saw, since the copies of a broadcast are one buffer.
struct FingerprintMemo {
    private var bytes: Bytes = Bytes()
    private var fingerprint: Fingerprint = Fingerprint("")

    @inline(__always) mutating func fingerprint(of other: borrowing Bytes) -> Fingerprint {
        if !bytes.isSameRange(as: other) { (bytes, fingerprint) = (copy other, Fingerprint(other.span)) }
        return fingerprint
    }
}
