import SquallCore

/// A scripted peer's machine: it keeps the steps in order and to their deadlines, and says how each ended.
struct ScriptRunner: Machine {
    enum Timer: UInt8, TimerName {
        case deadline, done
    }

    private var connections: ScriptConnections
    private var steps: Fifo<Script.Step> = Fifo()
    private var current: Script.Step?
    /// When the current step's time is up by the wall clock, which runs on while a run with real peers lags.
    private var wallDeadline: Interval = .zero
    private var hasStopped: Bool = false

    init(connections: ScriptConnections) { self.connections = connections }

    mutating func perform(_ step: Result<Script.Step, Script.ScriptError>, _ context: inout Context) {
        context.note(.script(hasSteps: true))
        guard !hasStopped else { return }
        switch step {
        case .failure(let slip): stop(for: slip, &context)
        case .success(let step):
            steps.append(step)
            connections.announce(step)
        }
        proceed(&context)
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        let isBusy = current != nil
        // A real client times its wait by the wall clock, and must not seem to have dialled too soon.
        if case .accept(_, let wait) = current?.kind, wait.isForAbsence, context.wallTime > wallDeadline {
            conclude(.waiting, &context)
        }
        do { try connections.handle(input, &context) } catch { stop(for: error, &context) }
        if isBusy { proceed(&context) }
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) {
        guard timer == .deadline else { return context.emit(Event(Script.done.kind)) }
        conclude(.waiting, &context)
        proceed(&context)
    }

    private mutating func proceed(_ context: inout Context) {
        do throws(Script.ScriptError) {
            while let step = current == nil ? try begin(&context) : current {
                let progress = try connections.progress(of: step, &context)
                if case .waiting = progress { return context.cancelTimer(Timer.done) }
                conclude(progress, &context)
            }
        } catch {
            stop(for: error, &context)
        }
        if !hasStopped { context.note(.script(hasSteps: false)) }
        // Through a timer, since further steps of this instant may be on their way.
        context.setTimer(Timer.done, after: .zero)
    }

    private mutating func begin(_ context: inout Context) throws(Script.ScriptError) -> Script.Step? {
        guard let step = steps.popFirst() else { return nil }
        current = step
        if let time = step.duration {
            context.setTimer(Timer.deadline, after: time)
            wallDeadline = context.wallTime + time
        }
        try connections.begin(step, &context)
        return step
    }

    /// A step that is still `waiting` has run out of time.
    private mutating func conclude(_ progress: ScriptConnections.Progress, _ context: inout Context) {
        context.cancelTimer(Timer.deadline)
        guard let step = current.take(), let wait = step.wait else { return }
        let partner = connections.partner(in: step)
        func hold(_ data: Bytes) { context.judge(partner, under: wait.rule, on: step.socket, data: data, failure: nil) }
        var (rule, goesOn) = (wait.rule, wait.goesOn)
        let failure: String
        switch (progress, wait.isForAbsence) {
        case (.met(let data), false): return hold(data)
        case (.waiting, true), (.hopeless, true): return hold(Bytes())
        case (.met, true): failure = "gave what was not to come on '\(step.socket)'"
        case (.waiting, false): failure = "did not give what was due on '\(step.socket)' within \(wait.within)"
        case (.hopeless, false): failure = "refused or ended '\(step.socket)' without giving what was due"
        case (.refused(let status), _):
            // The partner did come, and later steps would fail only for want of this socket.
            rule = WebRule.handshakeRequest.rule.id
            goesOn = false
            failure = "got \(status) for a malformed handshake, which ends the script without what was due"
        }
        context.judge(
            partner, under: rule, on: step.socket, data: Bytes(),
            failure: "\(failure): \(connections.awaited(by: step))")
        guard !goesOn else { return }
        context.note(.script(hasSteps: !steps.isEmpty))
        (steps, hasStopped) = (Fifo(), true)
    }

    /// The script is left unfinished, which fails the run.
    private mutating func stop(for slip: Script.ScriptError, _ context: inout Context) {
        context.cancelTimer(Timer.deadline)
        context.emitError(code: "bad_script", slip.reason)
        context.note(.script(hasSteps: true))
        (steps, current, hasStopped) = (Fifo(), nil, true)
    }
}

extension Context {
    /// The date, whatever the node's own clock says.
    fileprivate var wallTime: Interval { epoch + now.sinceStart }
}
