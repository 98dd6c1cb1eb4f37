import CTracing
import Glibc
import SquallCore
import SquallModel

/// The machine of a node that a program plays. In each turn the program runs until all its threads wait.
///
/// A crash drops the machine, which kills the program. A frozen machine gets no turns, so its program stands still.
struct ProgramMachine: Machine {
    enum Timer: UInt8, TimerName {
        case turn
    }

    private struct Running {
        let guest: Guest
        let application: Application
        var relay: Relay
    }

    /// How far a node's clock may run ahead of the simulator's, before the other nodes get their turns.
    private static var lead: Interval { .microseconds(200) }
    private static var startUp: Interval { .milliseconds(250) }

    private let node: ProgramNode
    private var running: Running?
    private var hasFailed: Bool = false

    init(_ node: ProgramNode) { self.node = node }

    mutating func perform(_ step: Application.Step, _ context: inout Context) {
        running?.application.perform(step, &context)
        context.setTimer(Timer.turn, at: context.now)
    }

    /// All that comes in one instant is there before the program runs.
    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { start(&context) } else { running?.relay.handle(input, &context) }
        context.setTimer(Timer.turn, at: context.now)
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        guard var program = running.take() else { return }
        squall_lock_descriptors(false)
        defer { squall_unlock_descriptors() }
        context.pause()
        do {
            try run(&program, &context)
            if program.guest.hasEnded { didEnd(program, &context) }
        } catch {
            hasFailed = true
            didEnd(program, &context)
            report(error, &context)
            guard program.guest.hasEnded else { return program.relay.abortAll(&context) }
            program.relay.exchange(&context)
        }
        // The sockets of one that has ended may still hold bytes that wait for room.
        running = program
    }

    private mutating func start(_ context: inout Context) {
        do {
            let guest = try Guest(node, at: context.now, epoch: context.unixTime - context.now.sinceStart)
            let application = Application(node, console: guest.console)
            running = Running(
                guest: guest, application: application, relay: Relay(guest.sockets, application: application))
            context.note(.program(.started))
        } catch {
            node.endRun(because: "cannot start: \(error)")
            context.pause()
        }
    }

    private func run(_ program: inout Running, _ context: inout Context) throws(Guest.Failure) {
        let guest = program.guest
        guest.clock.now = max(guest.clock.now, context.now)
        guest.setEpoch(context.unixTime - context.now.sinceStart)
        while true {
            program.relay.exchange(&context)
            program.application.readOutput(&context)
            guest.console.flushInput()
            // A server is to listen from the moment of its start, as a model does, so it starts up within one turn.
            let isStarting = node.peer == .target && !guest.hasRested
            let horizon = context.now + (isStarting ? Self.startUp : Self.lead)
            guard guest.clock.now <= horizon else { return context.setTimer(Timer.turn, at: guest.clock.now) }
            if try guest.step() { continue }
            guard isStarting, !guest.hasRested, guest.nextDeadline <= horizon else {
                return context.setTimer(Timer.turn, at: guest.nextDeadline)
            }
            guest.clock.now = max(guest.clock.now, guest.nextDeadline)
        }
    }

    private func didEnd(_ program: Running, _ context: inout Context) {
        program.guest.console.finish()
        program.application.readOutput(&context)
        if !hasFailed, !node.hasUsedNetwork, !node.role.isPlainProgram {
            node.remark("ended without an error before it had connected or listened")
        }
    }

    private func report(_ failure: Guest.Failure, _ context: inout Context) {
        switch failure {
        case .exited(let status):
            let signal = status & 0x7f
            let cause =
                signal == 0
                ? "exited with status \(status >> 8)" : "died of signal \(signal) (\(name(ofSignal: signal)))"
            // A stack trace often follows the line that says what went wrong.
            let lines = node.lastLines.filter { !$0.isEmpty && $0.count <= 300 }
            let lastWords = (lines.last { $0.split(at: "Error") != nil && $0.first != 0x20 } ?? lines.last).map {
                "; it printed: \($0.text)"
            }
            context.note(.program(.broke(.exit, context.symbol(text: cause + (lastWords ?? "")))))
        case .overran(let text): context.note(.program(.broke(.limits, context.symbol(text: text))))
        case .unsupported(let text): node.endRun(because: text)
        }
    }

    private func name(ofSignal number: Int32) -> String { strsignal(number).map { String(cString: $0) } ?? "unknown" }
}
