/// Opens connections to one real server, whose name may stand for several addresses.
struct Dialler {
    let address: RealAddress
    private let candidates: [SocketAddress]
    private let tls: TLSContext

    init(_ address: RealAddress, tls: TLSContext) throws(BridgeError) {
        self.address = address
        self.tls = tls
        candidates = try address.resolve()
    }

    var candidateCount: Int { candidates.count }

    func dial(_ candidate: Int, isSecure: Bool) throws(RealSocket.Failure) -> RealSocket {
        try RealSocket(dialling: candidates[candidate], host: address.host, tls: isSecure ? tls : nil)
    }
}
