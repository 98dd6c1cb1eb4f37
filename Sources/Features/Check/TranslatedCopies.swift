import SquallCore

/// Finds a connection that a capture shows twice: before and after a host translated its addresses.
///
/// Translation keeps the sequence numbers and the bytes, and the host forwards each packet before the next comes.
struct TranslatedCopies {
    /// What is the same on both sides of the host.
    struct Identity: Hashable {
        let initialSequences: [UInt32?]
        let firstBytes: Fingerprint
    }

    private struct Original {
        let client: SocketAddress
        let server: SocketAddress
        /// The frame of its client's first bytes.
        let frame: Int
    }

    /// A copy follows its original at once, so the older half is forgotten when the newer is full.
    private var originals: (newer: [Identity: Original], older: [Identity: Original]) = ([:], [:])

    /// Call it with a client's first bytes. `opened` is the frame of its SYN.
    mutating func isCopy(
        _ identity: Identity, from client: SocketAddress, to server: SocketAddress, opened: Int, frame: Int
    ) -> Bool {
        if let original = originals.newer[identity] ?? originals.older[identity] {
            let hasOtherHost = original.client.host != client.host || original.server.host != server.host
            // Two captures whose clocks differ are not interleaved, but translation keeps the client's port where it can.
            let isCopy =
                opened < original.frame
                ? original.client != client || original.server != server
                : hasOtherHost && original.client.port == client.port
            if isCopy { return true }
        }
        if originals.newer.count >= 16_384 { originals = ([:], originals.newer) }
        originals.newer[identity] = Original(client: client, server: server, frame: frame)
        return false
    }
}
