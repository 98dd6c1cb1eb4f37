import Glibc
import SquallCore

/// A program's TCP socket. The program holds a ``StandIn``, and this is Squall's side of it.
///
/// Loopback TCP would not do, since the kernel times that by the real clock.
final class GuestSocket {
    enum State {
        case new, listening, connecting, open
        /// Squall has closed its end.
        case closed
    }

    /// What the program has done with its end.
    enum Output {
        case bytes(Bytes)
        case nothing
        /// It will send no more, but still reads.
        case finished
        case closed
        /// It closed with bytes unread, or had asked for a reset.
        case aborted
    }

    /// How the other side ended. That is passed on after the bytes before it.
    enum Ending {
        case finished
        case failed(Int32)
    }

    struct Option: Hashable {
        let level: Int32
        let name: Int32
    }

    /// The size of the program's send buffer, which is not writable while a quarter of it is used.
    private static var bufferSize: Int32 { 64 << 10 }
    private static let filler: Bytes = Bytes([UInt8](repeating: 0, count: Int(bufferSize) / 2 + 1))

    var state: State = .new
    var local: SocketAddress = SocketAddress()
    var remote: SocketAddress = SocketAddress()
    var options: [Option: [UInt8]] = [:]
    /// Nil while a listener has yet to accept it, and once it is closed.
    private(set) var end: Descriptor?
    /// For a listener: the connections that wait to be accepted.
    var backlog: Fifo<GuestSocket> = Fifo()
    /// Bytes that the program's end has had no room for.
    var inbox: Bytes = Bytes()
    var ending: Ending?
    private var error: Int32?
    private var hasFailed: Bool = false
    private var hasFinished: Bool = false
    private var isFilled: Bool = false

    /// False until it has connected, and after an error.
    var hasPeer: Bool { state == .open || state == .closed && !hasFailed }

    /// Whether SO_LINGER is on, with a time of zero.
    var resetsOnClose: Bool {
        integerOption(SOL_SOCKET, SO_LINGER) ?? 0 != 0
            && options[Option(level: SOL_SOCKET, name: SO_LINGER)]?.dropFirst(4) == [0, 0, 0, 0]
    }

    func attach(_ end: Descriptor, to copy: Descriptor, isConnected: Bool) {
        self.end = end
        var size = Self.bufferSize
        setsockopt(copy.number, SOL_SOCKET, SO_SNDBUF, &size, 4)
        // Being writable is how a program learns that it has connected, so until then its buffer is kept full.
        if !isConnected { isFilled = copy.send(Self.filler) != nil }
    }

    func didConnect() {
        state = .open
        if isFilled { _ = end?.read(upTo: Self.filler.count) }
        isFilled = false
    }

    /// The program gets the error once, from its next call.
    func close(error: Int32? = nil) {
        self.error = error
        hasFailed = error != nil
        state = .closed
        end = nil
        inbox = Bytes()
    }

    func takeError(clearing copy: Descriptor) -> Int32? {
        // The stand-in may have an error of its own, which would keep waking the program.
        _ = copy.option(SO_ERROR, or: Int32(0))
        return error.take()
    }

    func integerOption(_ level: Int32, _ name: Int32) -> Int? {
        options[Option(level: level, name: name)].map { $0.prefix(4).reversed().reduce(0) { $0 << 8 | Int($1) } }
    }

    // MARK: Bytes

    /// Gives the program what it has room for, and returns that. Nil if it has closed its end.
    func flush() -> Bytes? {
        guard let end else { return Bytes() }
        let count = inbox.isEmpty ? 0 : end.send(inbox) ?? (errno == EAGAIN ? 0 : nil)
        let taken = count.map { inbox.take($0) }
        switch ending {
        case .failed(let error): close(error: error)
        case .finished where inbox.isEmpty:
            shutdown(end.number, Int32(SHUT_WR))
            ending = nil
        case .finished, nil: break
        }
        return taken
    }

    func read() -> Output {
        guard let end else { return .nothing }
        guard let bytes = end.read(upTo: 16 << 10) else { return errno == EAGAIN ? .nothing : .aborted }
        guard bytes.isEmpty else { return .bytes(bytes) }
        guard !end.isAbandoned else { return resetsOnClose ? .aborted : .closed }
        defer { hasFinished = true }
        return hasFinished ? .nothing : .finished
    }
}
