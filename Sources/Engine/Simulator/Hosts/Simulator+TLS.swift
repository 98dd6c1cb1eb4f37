import SquallCore

/// The TLS handshake, which lies between TCP and every machine. A machine hears of its stream once that is done.
extension Simulator {
    /// A program that dials the secure port speaks its own TLS, or none.
    func usesTLS(from client: Endpoint, to server: Endpoint) -> Bool {
        server.port == Endpoint.securePort && !hosts[client.node.index].isProgram
    }

    /// So many more bytes of the peer's flights have arrived.
    @inline(never) mutating func readHandshake(_ count: Int, on stream: StreamID) {
        let slot = stream.slot
        sockets[slot].handshakeRead += UInt16(count)
        let (read, endpoint) = (sockets[slot].handshakeRead, sockets[slot].flow.source)
        switch sockets[slot].owner {
        case .listener where read == TLS.Flight.clientHello.size:
            // Signing the answer is work for the server's process, and until then the connection is not accepted.
            listeners[endpoint]?.waiting += 1
            post(.clientHello(stream), to: endpoint.node)
        case .listener where Int(read) == TLS.handshakeSize(ofClient: true):
            send(.sessionTickets, on: slot)
            handOver(stream)
        case .process where read == TLS.Flight.serverHello.size:
            send(.clientFinished, on: slot)
            tell(endpoint.node, .opened(stream))
        default:
            break
        }
    }

    /// The server's turn for a ClientHello.
    mutating func answerHello(on stream: StreamID) {
        listeners[Endpoint(context.node, port: Endpoint.securePort)]?.waiting -= 1
        if context.streams.exists(stream) { context.effects.append(.serverHello(stream)) }
    }

    /// The segments are left for `flush`.
    mutating func send(_ flight: TLS.Flight, on slot: Int) { sockets[slot].tcp.write(flight, at: now, &tcp) }
}
