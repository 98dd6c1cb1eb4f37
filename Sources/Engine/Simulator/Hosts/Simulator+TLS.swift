import SquallCore

/// The TLS handshake, which lies between TCP and every machine. A server accepts its stream before that,
/// and a client's stream opens after it.
extension Simulator {
    /// A program that dials the secure port speaks its own TLS, or none.
    func usesTLS(from client: Endpoint, to server: Endpoint) -> Bool {
        server.port == Endpoint.securePort && !hosts[client.node.index].isProgram
    }

    /// So many more bytes of the peer's flights have arrived.
    @inline(never) mutating func readHandshake(_ count: Int, on stream: StreamID) {
        let slot = stream.slot
        sockets[slot].handshakeRead += UInt16(count)
        let (read, own) = (Int(sockets[slot].handshakeRead), sockets[slot].flow.source)
        let isServer = own.port == Endpoint.securePort
        if isServer, read == TLS.Flight.clientHello.size {
            // Signing the answer is work for the server's process.
            post(.clientHello(stream), to: own.node)
        } else if isServer, read == TLS.handshakeSize(ofClient: true) {
            send(.sessionTickets, on: slot)
        } else if !isServer, read == TLS.Flight.serverHello.size {
            send(.clientFinished, on: slot)
            tell(own.node, .opened(stream))
        }
    }

    /// The segments are left for `flush`.
    mutating func send(_ flight: TLS.Flight, on slot: Int) { sockets[slot].tcp.write(flight, at: now, &tcp) }
}
