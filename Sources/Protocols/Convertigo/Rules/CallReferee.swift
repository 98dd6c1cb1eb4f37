import SquallCore
import SquallParts
import SquallWire

/// The rules on calls and on the cache, which need only what a simulated client tells its application.
struct CallReferee {
    private struct Device {
        /// By ticket.
        var deadlines: NumberMap<Instant> = NumberMap()
        var hasRetried: Bool = false
        var expiries: [Symbol: Instant] = [:]
    }

    private var devices: OrderedTable<NodeID, Device> = OrderedTable()
    /// A cache goes by its device's clock, so that theirs are not judged.
    private var skewed: Set<NodeID> = []

    mutating func watch(_ note: Note, on node: NodeID, _ court: inout Court) {
        switch note {
        case .callStarted(let ticket?, let deadline):
            devices.values[index(of: node)].deadlines.set(deadline, for: Int(ticket.number))
        case .callEnded(let ticket?, _, _):
            let deadline = devices.values[index(of: node)].deadlines.remove(Int(ticket.number))
            court.check(
                deadline.map { !isOverdue($0, on: node, court) } ?? false, .callEnds, by: court.party(node),
                deadline.map { "ended a call that was due at \($0)" } ?? "ended a call twice")
        default: break
        }
    }

    mutating func watch(
        _ event: Event, on node: NodeID, _ symbols: borrowing SymbolTable, _ court: inout Court
    ) {
        if event.kind == Cache.stored.kind, let seconds = Double(event.data.text) {
            devices.values[index(of: node)].expiries[event.labels.0] =
                seconds == 0 ? .never : court.now + Interval(seconds: seconds)
        }
        if event.kind == Progress.event.kind, symbols[event.labels.2].text == Progress.Status.offline.rawValue {
            devices.values[index(of: node)].hasRetried = true
            court.exercise(SyncRule.retries, by: court.party(node))
        }
        if event.kind == .error, symbols[event.labels.1].span.starts(with: "fs://"), devices[node]?.hasRetried != true,
            CloseReason(rawValue: symbols[event.labels.0].text) != nil
        {
            court.check(
                ClientOptions(court.options(of: node)).retries == 0, .retries, by: court.party(node),
                "gave up \(symbols[event.labels.1]) at its first failure")
        }
        guard event.kind == ClientEvent.reply.kind, symbols[event.labels.2].text == ClientEvent.Source.cache.rawValue,
            let expiry = devices[node]?.expiries[event.labels.3], !skewed.contains(node), court.party(node).isPrompt
        else { return }
        court.check(
            court.now <= expiry, .cacheFresh, by: court.party(node),
            "answered \(symbols[event.labels.0]) from an entry that expired at \(expiry)")
    }

    mutating func watch(_ fault: FaultKind, on node: NodeID, _ court: inout Court) {
        if fault == .skew { skewed.insert(node) }
        guard fault == .crash, let index = devices.position(of: node) else { return }
        checkOpenCalls(of: index, &court)
        // A crash may cut off the event for an entry that reached the disk.
        devices.values[index] = Device()
    }

    func checkOverdue(_ court: inout Court) { for index in devices.keys.indices { checkOpenCalls(of: index, &court) } }

    private func checkOpenCalls(of index: Int, _ court: inout Court) {
        let node = devices.keys[index]
        guard let deadline = devices.values[index].deadlines.entries.map(\.value).min(),
            isOverdue(deadline, on: node, court)
        else { return }
        court.check(false, .callEnds, by: court.party(node), "never ended a call that was due at \(deadline)")
    }

    private func isOverdue(_ deadline: Instant, on node: NodeID, _ court: borrowing Court) -> Bool {
        court.party(node).isPrompt && max(deadline, court.awakeSince(node)) + Connection.patience < court.now
    }

    private mutating func index(of node: NodeID) -> Int {
        if let index = devices.position(of: node) { return index }
        devices.set(Device(), for: node)
        return devices.keys.count - 1
    }
}
