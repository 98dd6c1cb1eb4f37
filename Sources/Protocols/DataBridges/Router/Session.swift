import SquallCore
import SquallWeb

/// One library's socket, and all that the router holds for it. A class, since channels and RPC servers point at it.
final class Session {
    /// A call that has been passed to this session.
    struct Call {
        let kind: CallKind
        let caller: StreamID
        let handle: Bytes
    }

    let socket: EngineSocket
    var isOpen: Bool = true
    let stream: StreamID
    let pass: Keyring.Pass
    let library: Bytes
    let offersFunctions: Bool
    let opened: Instant
    /// Nil until it is greeted.
    private(set) var identity: Identity?
    /// The same, as callees are told.
    private(set) var source: Bytes = Bytes()
    var rate: RateWindow = RateWindow()
    /// Whether it has been told that the application is over its rate.
    var isThrottled: Bool = false

    var channels: NameMap<Void> = NameMap()
    var servers: NameMap<Void> = NameMap()
    /// The private RPC servers that it has shown a token for, each with that token's `conn_info`.
    var grants: NameMap<Bytes> = NameMap()

    /// By reply id.
    private(set) var serving: NumberMap<Call> = NumberMap()
    private var servingFunctions: Int = 0
    /// Where pools have noted that its queue is full.
    var fullMarks: [(among: Pool.FullMembers, position: Int)] = []
    /// Its own open calls, by the fingerprints of their handles. They name streams, so that sessions never hold each other.
    var waiting: NumberMap<(callee: StreamID, id: Int)> = NumberMap()

    init(_ socket: EngineSocket, pass: Keyring.Pass, library: Bytes, offersFunctions: Bool, opened: Instant) {
        self.socket = socket
        self.pass = pass
        self.library = library
        self.offersFunctions = offersFunctions
        self.opened = opened
        stream = socket.stream
    }

    var isGreeted: Bool { !source.isEmpty }
    var id: Bytes { identity?.session ?? Bytes() }
    var nameCount: Int { channels.count + servers.count + grants.count }

    func greet(as identity: Identity) { (self.identity, source) = (identity, identity.text) }

    func load(of kind: CallKind) -> Int {
        kind == .clientFunction ? servingFunctions : serving.count - servingFunctions
    }

    func serve(_ call: Call, as id: Int) {
        serving.set(call, for: id)
        if call.kind == .clientFunction { servingFunctions += 1 }
    }

    @discardableResult func drop(_ id: Int) -> Call? {
        let call = serving.remove(id)
        if call?.kind == .clientFunction { servingFunctions -= 1 }
        if call?.kind == .rpc {
            while let mark = fullMarks.popLast() { mark.among.remove(mark.position) }
        }
        return call
    }
}
