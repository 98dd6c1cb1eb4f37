import SquallCore
import Synchronization

/// Keeps the terminal up to date while runs go on side by side, and prints their summaries in order.
final class Progress: Sendable {
    private struct State {
        var nextToPrint: Int = 0
        var waiting: [Int: [String]] = [:]
        var nextUpdate: ContinuousClock.Instant
        var isLineDrawn: Bool = false

        mutating func clear() {
            if isLineDrawn { Terminal.errors.write("\r\u{1b}[K") }
            isLineDrawn = false
        }
    }

    private let state: Mutex<State>
    private let total: Int

    init(total: Int) {
        self.total = total
        state = Mutex(State(nextUpdate: .now + (Terminal.errors.isInteractive ? .milliseconds(500) : .seconds(5))))
    }

    /// Shows how far the oldest unfinished run is.
    func update(_ index: Int, id: String, at time: Instant, of end: Instant) {
        guard state.withLock({ $0.nextToPrint == index }) else { return }
        show("\(id.prefix(40)): \(time) of \(end) (\(Int(100 * time.sinceStart.seconds / end.sinceStart.seconds))%)")
    }

    /// On one line for a person, and now and then in a log.
    func show(_ text: @autoclosure () -> String) {
        state.withLock { state in
            guard ContinuousClock.now >= state.nextUpdate, !Terminal.isQuiet else { return }
            let line = "[\(state.nextToPrint + 1)/\(total)] \(text())".printable
            state.isLineDrawn = Terminal.errors.isInteractive
            state.nextUpdate = .now + (state.isLineDrawn ? .milliseconds(100) : .seconds(5))
            if state.isLineDrawn { Terminal.errors.write("\r\(line)\u{1b}[K") } else { Terminal.errors.write([line]) }
        }
    }

    func clear() { state.withLock { $0.clear() } }

    func finish(_ index: Int, lines: [String]) {
        state.withLock { state in
            state.clear()
            state.waiting[index] = lines
            while let lines = state.waiting.removeValue(forKey: state.nextToPrint) {
                Terminal.output.write(lines)
                state.nextToPrint += 1
            }
        }
    }
}
