import SquallCodecs
import SquallCore
import SquallWeb

/// The rules on calls and on the cache, which need only what a simulated client tells its application.
struct CallChecker {
    private struct Device {
        var calls: OpenCalls = OpenCalls()
        var hasRetried: Bool = false
        var expiries: [Symbol: Instant] = [:]
    }

    private var devices: OrderedTable<NodeID, Device> = OrderedTable()
    /// A cache goes by its device's clock, so that theirs are not judged.
    private var skewed: Set<NodeID> = []

    mutating func watch(_ note: Note, on node: NodeID, _ context: inout RuleContext) {
        switch note {
        case .callStarted(let ticket?, let deadline):
            devices.values[index(of: node)].calls.start(ticket, deadline: deadline)
        case .callEnded(let ticket?, _, _):
            let party = context.party(node)
            switch devices.values[index(of: node)].calls.end(ticket, on: node, context) {
            case .inTime: context.exercise(ConvertigoRule.callEnds, by: party)
            case .late(let deadline):
                context.check(false, .callEnds, by: party, "ended a call that was due at \(deadline)")
            case .repeated: context.check(false, .callEnds, by: party, "ended a call twice")
            }
        default: break
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ context: inout RuleContext
    ) {
        if event.kind == Cache.stored.kind, let seconds = Double(event.data.text) {
            devices.values[index(of: node)].expiries[event.labels.0] =
                seconds == 0 ? .never : context.now + Interval(seconds: seconds)
        }
        if event.kind == Progress.event.kind, symbols[event.labels.2].text == Progress.Status.offline.rawValue {
            devices.values[index(of: node)].hasRetried = true
            context.exercise(ConvertigoRule.retries, by: context.party(node))
        }
        if event.kind == .error, symbols[event.labels.1].span.starts(with: "fs://"), devices[node]?.hasRetried != true,
            CloseReason(rawValue: symbols[event.labels.0].text) != nil
        {
            context.check(
                ClientOptions(context.options(of: node)).retries == 0, .retries, by: context.party(node),
                "gave up \(symbols[event.labels.1]) at its first failure")
        }
        guard event.kind == ClientEvent.reply.kind, symbols[event.labels.2].text == ClientEvent.Source.cache.rawValue,
            let expiry = devices[node]?.expiries[event.labels.3], !skewed.contains(node), context.party(node).isPrompt
        else { return }
        context.check(
            context.now <= expiry, .cacheFresh, by: context.party(node),
            "answered \(symbols[event.labels.0]) from an entry that expired at \(expiry)")
    }

    mutating func watch(_ fault: FaultKind, on node: NodeID, _ context: inout RuleContext) {
        if fault == .skew { skewed.insert(node) }
        guard fault == .crash, let index = devices.position(of: node) else { return }
        checkOpenCalls(of: index, &context)
        // A crash may cut off the event for an entry that reached the disk.
        devices.values[index] = Device()
    }

    func checkOverdue(_ context: inout RuleContext) {
        for index in devices.keys.indices { checkOpenCalls(of: index, &context) }
    }

    private func checkOpenCalls(of index: Int, _ context: inout RuleContext) {
        let node = devices.keys[index]
        guard let deadline = devices.values[index].calls.overdue(on: node, context).map(\.deadline).min() else {
            return
        }
        context.check(false, .callEnds, by: context.party(node), "never ended a call that was due at \(deadline)")
    }

    private mutating func index(of node: NodeID) -> Int {
        if let index = devices.position(of: node) { return index }
        devices.set(Device(), for: node)
        return devices.keys.count - 1
    }
}
