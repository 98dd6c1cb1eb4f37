import SquallCore

/// What TLS 1.3 costs. Nothing is encrypted: the sizes are those of OpenSSL 3.0 with an RSA certificate of 2,048 bits.
enum TLS {
    /// What one side sends of a handshake, before it waits for the other.
    enum Flight {
        case clientHello
        /// From the ServerHello to the server's Finished.
        case serverHello
        case clientFinished
        case sessionTickets

        var size: UInt16 {
            switch self {
            case .clientHello: 517
            case .serverHello: 2213
            case .clientFinished: 80
            case .sessionTickets: 510
            }
        }

        /// Whether the sender's application may speak after it.
        var isLast: Bool { self == .clientFinished || self == .sessionTickets }
    }

    /// A header of 5 bytes, the content's type and a tag of 16.
    static var recordOverhead: UInt8 { 22 }
    static var largestRecord: Int { 16 << 10 }
    /// Stands for the bytes of a flight.
    static let filler: Bytes = Bytes([UInt8](repeating: 0, count: Segment.maximumSize))

    /// All that one side sends of a handshake.
    static func handshakeSize(ofClient isClient: Bool) -> Int {
        Int(
            isClient
                ? Flight.clientHello.size + Flight.clientFinished.size
                : Flight.serverHello.size + Flight.sessionTickets.size)
    }
}
