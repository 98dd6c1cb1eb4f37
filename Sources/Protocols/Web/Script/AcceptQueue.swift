import SquallCodecs
import SquallCore

/// The connections that have come to a scripted peer, and that no `accept` has taken yet.
struct AcceptQueue {
    /// Further connections are reset.
    private static var limit: Int { 128 }

    private let socketPath: Bytes
    /// Oldest first.
    private var lines: [ScriptConnection] = []
    /// Those of the `accept` steps that have yet to begin.
    private var upcoming: [Script.Admission] = []
    /// The last request that was turned away during the current `accept`.
    private(set) var stray: (sender: NodeID, text: String)?

    init(socketPath: Bytes) { self.socketPath = socketPath }

    mutating func add(_ line: ScriptConnection, _ context: inout Context) {
        if lines.count < Self.limit { lines.append(line) } else { context.abort(line.stream) }
    }

    mutating func handle(_ input: Input, on stream: StreamID, _ context: inout Context) {
        guard let index = lines.firstIndex(where: { $0.stream == stream }) else { return }
        lines[index].handle(input, &context)
        if lines[index].isOver { lines.remove(at: index) }
    }

    mutating func announce(_ admission: Script.Admission) { upcoming.append(admission) }

    mutating func beginAccept() {
        upcoming.removeFirst()
        stray = nil
    }

    /// The oldest connection that the step takes. Requests that no step of the script would take get a 404.
    mutating func take(_ admission: Script.Admission, _ context: inout Context) -> ScriptConnection? {
        var index = 0
        while index < lines.count {
            if let request = lines[index].request {
                if admission.admits(request, socketPath: socketPath) { return lines.remove(at: index) }
                guard isAwaited(request) else {
                    var line = lines.remove(at: index)
                    stray = (line.partner, "\(request.method) \(request.path.text.prefix(200))")
                    line.refuse(with: HTTPResponse(404, text: "The script does not expect this request"), &context)
                    continue
                }
            }
            index += 1
        }
        return nil
    }

    /// Whether the node has made a new connection, which a later step will take.
    func hasNewConnection(from node: NodeID) -> Bool {
        lines.contains { $0.partner == node && $0.request.map(isAwaited) == true }
    }

    func description(of admission: Script.Admission) -> String {
        admission.text(socketPath: socketPath) + (stray.map { "; \($0.text) came, and got a 404" } ?? "")
    }

    private func isAwaited(_ request: HTTPRequest) -> Bool {
        upcoming.contains { $0.admits(request, socketPath: socketPath) }
    }
}
