import SquallCore
import SquallModel

/// Turns a run's records into its outcome.
package struct Analysis: ~Copyable {
    /// Which watch judges an expectation.
    enum Judge {
        case check(Int)
        case events(Int)
        case violation(Int)
    }

    /// The records that others want too.
    package struct Spared {
        package var events: [EventKind]
        let addresses: Bool

        package init(events: [EventKind], addresses: Bool) { (self.events, self.addresses) = (events, addresses) }
    }

    /// How many records it has been given.
    package private(set) var recordCount: Int = 0
    private let plan: Plan
    private let measures: Bool
    private let keepsFigures: Bool
    private var now: Instant = .start
    private var digest: Digest = Digest()
    private var payloads: FingerprintMemo = FingerprintMemo()
    /// The flows of the records that are being judged together.
    private var batch: Table<Flow> = Table()
    private var meter: Meter
    private var faults: FaultLog
    private var rules: RuleLog
    private var errors: ErrorLog = ErrorLog()
    /// The programs that report their own events.
    private var adapters: NodeSet = NodeSet()
    private var judges: [Judge] = []
    private var checks: CheckList = CheckList()
    private var eventWatches: EventWatchList = EventWatchList()
    private let wholeRun: Int
    private var chartRecorder: ChartRecorder?
    private var nextReading: Instant = .never

    package init(_ plan: Plan, reportsViolations: Bool = false, detail: Detail = .figures) {
        self.plan = plan
        (measures, keepsFigures) = (detail.measures(plan), detail > .verdicts)
        faults = FaultLog(plan.steps)
        rules = RuleLog(plan.topology)
        rules.fresh = reportsViolations ? [] : nil
        var meter = Meter(plan.topology)
        wholeRun = meter.track(Scope(), for: Metric.common)
        self.meter = meter
        var subjects: [CheckLog.Subject] = []
        for expectation in plan.expectations {
            switch expectation.claim {
            case .check(let check):
                let index = checks.expect(expectation, check: check, end: plan.end, meter: &self.meter)
                judges.append(.check(index))
                subjects.append(CheckLog.Subject(metric: check.metric, tally: checks.watches[index].tally))
            case .events(let claim):
                let nodes = expectation.who ?? plan.topology.directory.everyone
                judges.append(.events(eventWatches.expect(expectation, claim: claim, nodes: nodes)))
            case .violation(let rule):
                judges.append(.violation(rules.expect(expectation, rule: rule)))
            }
        }
        if detail == .chartData {
            chartRecorder = ChartRecorder(plan, tally: wholeRun, checks: subjects)
            nextReading = .start
            self.meter.outages.causes = OutageCauses(plan)
        }
    }

    package mutating func add(_ record: Record, _ symbols: borrowing SymbolTable) {
        begin(at: record.time)
        add(record.body, from: record.node, symbols)
    }

    /// Fetches what these records will need. Among many nodes, most of that has left the cache.
    @inline(never) package mutating func prefetch(for records: borrowing RecordQueue) {
        for index in 0..<records.count {
            let head = records.heads[index]
            if head.kind == .event { meter.prefetch(head.node) }
            if head.kind == .settled || head.kind == .copy || head.kind == .data {
                rules.prefetch(head.flow, carriesData: head.kind != .settled)
            }
        }
    }

    /// Takes records from the front until there are none, or until the next is `spared`.
    package mutating func add(from records: inout RecordQueue, sparing spared: Spared, _ symbols: borrowing SymbolTable)
    {
        let (events, addresses) = (spared.events, spared.addresses)
        while !records.isEmpty {
            let head = records.heads.first
            if head.kind == .event, !events.isEmpty, events.contains(records.events.first.kind) { return }
            if head.kind == .other, addresses, records.others.first.address != nil { return }
            _ = records.heads.removeFirst()
            begin(at: head.time)
            switch head.kind {
            case .data:
                records.payloads.advance()
                add(.data(records.payloads.current), on: head.flow, from: head.node)
            case .copy, .settled: add(batchFrom: head, &records)
            case .packet, .retransmission:
                meter.sent(ByteCount(Int(head.size)), isRetransmission: head.kind == .retransmission, by: head.node)
            case .event: add(records.events.removeFirst(), on: head.node, symbols)
            case .other: add(records.others.removeFirst(), from: head.node, symbols)
            }
        }
    }

    @inline(__always) private mutating func begin(at time: Instant) {
        recordCount &+= 1
        if time > now { advance(to: time) }
    }

    /// Takes as many of a broadcast's copies or acknowledgements as stand at the front, with the packets among them, and has
    /// the checker judge them in one go.
    @inline(never) private mutating func add(batchFrom first: RecordQueue.Head, _ records: inout RecordQueue) {
        var (packets, size) = (0, 0)
        batch.removeAll()
        batch.append(first.flow)
        while !records.isEmpty, case let head = records.heads.first, head.time == first.time, head.node == first.node,
            head.kind == first.kind || head.kind == .packet
        {
            _ = records.heads.removeFirst()
            if head.kind == first.kind {
                batch.append(head.flow)
            } else {
                packets &+= 1
                size &+= Int(head.size)
            }
        }
        recordCount &+= batch.count &+ packets &- 1
        if packets > 0 { meter.sent(ByteCount(size), in: packets, isRetransmission: false, by: first.node) }
        guard first.kind == .copy else { return rules.show(settled: batch, from: first.node) }
        let bytes = records.payloads.current
        if keepsFigures { digest.add(copiesOf: bytes, on: batch, at: now) }
        rules.show(copiesOf: bytes, on: batch, from: first.node)
    }

    @inline(never) private mutating func add(
        _ body: consuming Record.Body, from node: NodeID, _ symbols: borrowing SymbolTable
    ) {
        switch consume body {
        case .stream(let flow, let change): add(change, on: flow, from: node)
        case .traffic(let size, let isRetransmission): meter.sent(size, isRetransmission: isRetransmission, by: node)
        case .event(let event): add(event, on: node, symbols)
        case .queued(let size): meter.queued(size, at: node)
        case .note(.measured(let gauge, let amount)): if measures { meter.measure(gauge, amount, on: node) }
        case .note(let note): add(note, from: node, symbols)
        case .dropped(let cause): add(cause, at: node)
        case .busyCores(let change): add(busyCores: change, on: node)
        case .fault(let fault): add(fault, on: node)
        case .transmission(let link, let message): add(transmission: message, on: link, by: node)
        case .radio(let input): add(input, on: node)
        case .packet, .radioPacket, .journeyEnded: break
        }
    }

    /// One that the plan lacked at the start.
    package mutating func add(_ step: Step) {
        faults.add(step)
        chartRecorder?.add(step)
        meter.outages.causes?.addStep()
    }

    /// Those of the whole run so far that have a value, and that it can know.
    package mutating func metrics(at time: Instant) -> [Metric: Double] {
        rules.moveLevels(of: &meter)
        let known = plan.topology.metrics.filter {
            meter.whyUnknown($0, in: wholeRun) ?? rules.caveat(about: $0, among: nil)?.whyUnknown == nil
        }
        return meter.values(of: known, in: wholeRun, at: time)
    }

    /// No record before this time is still to come.
    package mutating func reach(_ time: Instant) { if time > now { advance(to: time) } }

    /// Judges what only the passing of time shows, for a run that has no end.
    package mutating func checkOverdue() { rules.checkOverdue() }

    /// How often a connection has gone beyond what checkers can read.
    package var unreadable: Int { rules.unreadable }

    /// Whether a capture has shown the key whose secret was given.
    package var hasSeenOwnKey: Bool { rules.hasSeenOwnKey }

    /// The messages that have reached the node's application so far.
    package func deliveries(to node: NodeID) -> Int { meter.messages.ledger.deliveries(to: node) }

    /// Those found since it was last asked, if it reports them.
    package mutating func takeViolations() -> [Violation] {
        guard let fresh = rules.fresh, !fresh.isEmpty else { return [] }
        rules.fresh = []
        return fresh
    }

    /// A run that was interrupted has figures so far, but no verdicts.
    package mutating func finish(at end: Instant, interruption: Outcome.Interruption?) -> Outcome {
        var outcome = Outcome()
        outcome.end = end
        outcome.interruption = interruption
        outcome.faults = faults.impacts
        outcome.errors = errors.summaries
        rules.moveLevels(of: &meter)
        if measures { meter.finish(at: end) }
        if keepsFigures {
            outcome.digest = digest.fingerprint
            outcome.metrics = metrics(at: end)
            outcome.histograms = meter.histograms(in: wholeRun)
        }
        let recording = chartRecorder?.finish(at: end, reading: &meter)
        outcome.chartData = recording?.charts
        nextReading = .never
        guard interruption == nil else { return outcome }

        advance(to: end.next)
        checks.conclude(at: meter, &rules, end: end)
        eventWatches.conclude()
        outcome.rules = rules.finish()
        outcome.warnings = faults.warnings + checks.warnings + eventWatches.warnings
        outcome.verdicts = zip(plan.expectations, judges).compactMap { expectation, judge in
            guard expectation.period.start <= end else {
                return Verdict(expectation, seen: "the run was stopped at \(end)", passed: false)
            }
            return switch judge {
            case .check(let index): checks.watches[index].verdict(history: recording?.histories[index] ?? [])
            case .events(let index): eventWatches.watches[index].verdict(plan.topology, adapters: adapters)
            case .violation(let index): rules.verdict(index)
            }
        }
        return outcome
    }

    @inline(__always) private mutating func add(_ change: StreamChange, on flow: Flow, from node: NodeID) {
        if keepsFigures { digest.add(change, on: flow, at: now) }
        switch change {
        case .opened, .accepted: meter.opened(flow)
        default: break
        }
        rules.show(change, on: flow, from: node)
    }

    @inline(__always) private mutating func add(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable
    ) {
        if !eventWatches.isEmpty { eventWatches.add(event, on: node, at: now, symbols) }
        let isDelivery = event.kind == .message
        guard isDelivery || !event.kind.describesMessage else { return }
        rules.show(node) {
            if !isDelivery || $0.context.showsDeliveries { $0.checker.watch(event, on: node, symbols, &$0.context) }
        }
        if measures {
            let content = Fingerprint(message: event.labels.1, data: payloads.fingerprint(of: event.data), symbols)
            if keepsFigures { digest.add(event, content: content, on: node, at: now, symbols) }
            if isDelivery { meter.delivered(event, content: content, to: node, symbols) }
        }
        if !isDelivery { add(other: event, on: node, symbols) }
    }

    // The rarer records stay out of line, so that the frequent ones do not pay for their stack frames.

    @inline(never) private mutating func add(other event: Event, on node: NodeID, _ symbols: borrowing SymbolTable) {
        guard event.kind == .error else { return rules.moveLevels(of: &meter) }
        errors.add(event, on: node, at: now, plan.topology.directory, symbols)
    }

    @inline(never) private mutating func add(_ note: Note, from node: NodeID, _ symbols: borrowing SymbolTable) {
        if case .program(let note) = note {
            if case .isAdapter = note { adapters = adapters.union(NodeSet(node)) }
            return rules.show(note, from: node, symbols)
        }
        if measures { meter.add(note, from: node, symbols) }
        rules.show(node) { $0.checker.watch(note, on: node, symbols, &$0.context) }
    }

    @inline(never) private mutating func add(transmission message: Bytes, on link: RadioLink, by node: NodeID) {
        if keepsFigures { digest.add(transmission: message, on: link, by: node, at: now) }
        rules.show(node) { $0.checker.watch(transmission: message, on: link, by: node, &$0.context) }
    }

    @inline(never) private mutating func add(_ input: RadioInput, on node: NodeID) {
        rules.show(node) { $0.checker.watch(input, on: node, &$0.context) }
    }

    @inline(never) private mutating func add(_ cause: DropCause, at node: NodeID) {
        meter.dropped(cause, at: node)
        if case .fault(let step) = cause { faults.packetDropped(by: step) }
    }

    @inline(never) private mutating func add(busyCores change: Int, on node: NodeID) {
        meter.add(busyCores: change, on: node)
        chartRecorder?.add(busyCores: change, on: node, at: now)
    }

    @inline(never) private mutating func add(_ fault: FaultRecord, on node: NodeID) {
        if keepsFigures { digest.add(fault, on: node, at: now) }
        faults.add(fault, inGroup: plan.topology.directory.locate(node).group, at: now)
        chartRecorder?.add(fault, on: node, at: now)
        meter.outages.causes?.add(fault, on: node, at: now)
        if fault.kind == .crash { meter.crashed(node) }
        rules.show(node) { protocolChecker in
            protocolChecker.context.add(fault.kind, on: node)
            protocolChecker.checker.watch(fault.kind, on: node, &protocolChecker.context)
        }
    }

    /// Checks look at an instant only once all of it has happened.
    @inline(__always) private mutating func advance(to time: Instant) {
        if nextReading <= time { takeReadings(upTo: time) }
        if checks.nextDue < time { runChecks(upTo: time) }
        now = time
        meter.advance(to: time)
        rules.advance(to: time)
    }

    @inline(never) private mutating func runChecks(upTo time: Instant) {
        rules.moveLevels(of: &meter)
        checks.look(at: &meter, &rules, during: now..<time)
    }

    @inline(never) private mutating func takeReadings(upTo time: Instant) {
        rules.moveLevels(of: &meter)
        chartRecorder?.catchUp(to: time, reading: &meter)
        nextReading = chartRecorder?.nextDue ?? .never
    }
}
