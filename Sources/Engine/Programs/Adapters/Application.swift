import SquallCodecs
import SquallCore

/// A program as the application of its node: what it prints, and for an adapter also what it is told and what it tells.
final class Application {
    /// One of the role's actions, by its index.
    struct Step {
        let action: Int
        let arguments: Settings
    }

    private enum Kind {
        /// It has printed nothing yet, so the steps wait.
        case unknown(steps: [Step])
        case plain
        case adapter(Adapter)
    }

    /// So many steps are kept for a program that may yet turn out to be an adapter.
    private static var stepLimit: Int { 10_000 }

    private let node: ProgramNode
    private let console: Console
    private var kind: Kind = .unknown(steps: [])

    init(_ node: ProgramNode, console: Console) {
        self.node = node
        self.console = console
    }

    func perform(_ step: Step, _ context: inout Context) {
        node.hasSteps = true
        switch kind {
        case .unknown(var steps):
            kind = .plain
            if steps.count < Self.stepLimit { steps.append(step) }
            kind = .unknown(steps: steps)
        case .adapter(let adapter): adapter.perform(step, &context)
        case .plain: break
        }
    }

    /// `body` gives the events and notes that the wire shows. An adapter knows better about some of them.
    func observe(_ context: inout Context, _ body: (inout Context) -> Void) {
        guard case .adapter(let adapter) = kind else { return body(&context) }
        let earlier = context.effects.count
        body(&context)
        // Each goes from the queue's front to its back, so that those from before keep their places.
        for index in 0..<context.effects.count {
            let effect = context.effects.removeFirst()
            if index < earlier { context.effects.append(effect) } else { adapter.observe(effect, &context) }
        }
    }

    func readOutput(_ context: inout Context) {
        for line in console.takeLines() where line.isError || !isForSquall(line.text, &context) {
            node.keep(line.text)
            context.emit(Event(.output, data: line.text))
        }
    }

    /// Acts on a line that is an adapter's first one or one of its events, and returns false for any other.
    private func isForSquall(_ line: Bytes, _ context: inout Context) -> Bool {
        switch kind {
        case .plain: return false
        case .adapter(let adapter): return adapter.takeEvent(line, &context)
        case .unknown(let steps):
            let version = (try? JSON(parsing: line))?["adapter"]
            guard version?.integer == Adapter.version else {
                if let version {
                    node.remark(
                        "says that it is an adapter of version \(version.text.text.prefix(20)), and only 1 exists")
                }
                kind = .plain
                console.closeInput()
                return false
            }
            let adapter = Adapter(node, console: console, &context)
            kind = .adapter(adapter)
            for step in steps { adapter.perform(step, &context) }
            return true
        }
    }
}
