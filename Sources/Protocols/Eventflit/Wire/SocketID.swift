import SquallCore

/// A socket's id, as it is kept for as long as the socket lasts. A short one takes no memory beside its own.
struct SocketID: Equatable {
    private var text: String = ""

    init() {}

    /// It must be UTF-8, as the content of a JSON string is.
    init(_ bytes: Bytes) { text = bytes.text }

    var bytes: Bytes { Bytes(text) }
    var isEmpty: Bool { text.isEmpty }

    func isSpelt(_ other: Bytes?) -> Bool { other.map { text.utf8.span.equals($0.span) } ?? false }
}
