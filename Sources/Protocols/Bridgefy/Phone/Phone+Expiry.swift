import SquallCore

/// The limits that hold for all that a phone carries, as its clock and its profile stand now.
struct CarryingTerms: Equatable {
    /// What its clock would have shown at the start of the run. Nil if it ignores times to live.
    let clock: Interval?
    let sharingTime: Interval?
    let propagation: Int

    init(_ limits: Limits, _ options: PhoneOptions, _ context: borrowing Context) {
        clock = options.has(.ignoreTTL) ? nil : context.unixTime - context.now.sinceStart
        sharingTime = options.has(.ignoreSharingTime) ? nil : limits.sharingTime
        propagation = limits.propagation
    }

    /// When the message is to be forwarded no more.
    func end(of message: borrowing StoredMessage) -> (time: Instant, cause: Drop) {
        let (expiry, arrival) = (message.expiry, message.arrival)
        let ttl = clock.map { Instant(expiry - $0) } ?? .never
        let sharing = sharingTime.map { arrival + $0 } ?? .never
        return ttl <= sharing ? (ttl, .ttl) : (sharing, .sharingTime)
    }
}

/// When stored messages end. The list is brought up to date only when the first of them is due.
struct Expiries {
    let terms: CarryingTerms
    var serials: TimerHeap<Int> = TimerHeap()
    /// The serial number from which stored messages are not listed yet.
    var cursor: Int = 0
}

/// How long a phone carries a message.
extension Phone {
    mutating func watchExpiry(ofItemAt index: Int, _ context: inout Context) {
        let end = CarryingTerms(limits, options, context).end(of: session.store.items[index]).time
        guard end < nextExpiry else { return }
        nextExpiry = end
        context.setTimer(Timer.expiry, at: end)
    }

    mutating func dropExpired(_ context: inout Context) {
        nextExpiry = .never
        guard session.store.count > 0 else {
            session.expiries = nil
            return
        }
        var (expiries, expired): (Expiries, [Int]) = (takeExpiries(context), [])
        while nextExpiry == .never, expiries.serials.nextDue != .never {
            let (place, serial) = expiries.serials.removeFirst()
            guard session.store.index(of: serial) != nil else { continue }
            if place.time <= context.now {
                expired.append(serial)
            } else {
                nextExpiry = place.time
                expiries.serials.add(serial, in: place)
            }
        }
        session.expiries = expiries
        for serial in expired.sorted() {
            guard let index = session.store.index(of: serial) else { continue }
            let cause = expiries.terms.end(of: session.store.items[index]).cause
            context.drop(session.store.remove(at: index), because: cause)
        }
        context.setTimer(Timer.expiry, at: nextExpiry)
    }

    private mutating func takeExpiries(_ context: borrowing Context) -> Expiries {
        let fresh = Expiries(terms: CarryingTerms(limits, options, context))
        var expiries = session.expiries.take() ?? fresh
        if expiries.terms != fresh.terms { expiries = fresh }
        while let index = session.store.index(from: expiries.cursor) {
            expiries.serials.add(
                session.store.items[index].serial, at: expiries.terms.end(of: session.store.items[index]).time)
            expiries.cursor = session.store.items[index].serial + 1
        }
        return expiries
    }
}
