import SquallCore

/// Messages: those that its application sends and is given, and those that it carries for others.
extension Phone {
    mutating func send(_ data: Bytes, _ mode: Mode, to receiver: Identifier, _ context: inout Context) {
        guard !data.isEmpty else { return context.raise(.dataValueIsEmpty) }
        guard data.count <= options.sizeLimit.bytes else { return context.raise(.dataLengthExceeded) }
        var header = Envelope.Header(
            mode: mode, hopsLeft: mode == .p2p ? 1 : limits.hops, id: Identifier(using: &context.random),
            sender: session.user,
            receiver: receiver, created: context.unixTime.wholeMilliseconds, lifetime: limits.ttl.wholeMilliseconds)
        let sealed = options.has(.plainText) ? nil : session.keyring?.seal(data, under: header)
        header.isSealed = sealed != nil

        lastTicket &+= 1
        let (id, channel, ticket) = (header.id.text, Bytes(mode.rawValue), Ticket(lastTicket))
        let address = mode == .broadcast ? Symbol.none : context.symbol(receiver.text)
        context.notePublish(
            channel: channel, name: id, data: data, ticket: mode == .p2p ? ticket : nil,
            to: mode == .broadcast ? .others : .nobody)
        if mode != .broadcast { context.note(.addressed(to: address)) }
        context.emit(Event(PhoneEvent.queued.kind, context.symbol(id), context.symbol(channel), address))
        guard mode != .p2p else {
            return sendDirectly(Envelope(header, content: sealed ?? data), ticket: ticket, &context)
        }

        context.emit(PhoneEvent.didSend, header.id)
        if let copies = consultPolicy(&context, { policy, _ in policy.initialCopies }) {
            header.copies = max(1, min(copies, Envelope.mostCopies))
        }
        let envelope = Envelope(header, content: sealed ?? data)
        if options.has(.stalledQueue), let last = session.store.items.lastIndex(where: { !$0.isRemoved }) {
            offer(itemAt: last, isUrgent: false, &context)
        }
        if !options.has(.acceptOwn) { remember(envelope, context) }
        let index = store(envelope, &context)
        if !options.has(.stalledQueue) { offer(itemAt: index, isUrgent: false, &context) }
    }

    mutating func receive(_ envelope: Envelope, from peer: Int, _ context: inout Context) {
        guard envelope.mode != .p2p else {
            let isRead = envelope.receiver == session.user && deliver(envelope, &context)
            return send(.receipt(envelope.id, isRead: isRead), to: peer, &context)
        }
        if let memory = session.seen[envelope.id] {
            context.note(.measured(.duplicates))
            return takeRepeat(envelope, storedAs: memory.serial, from: peer, &context)
        }
        guard envelope.sender != session.user || options.has(.acceptOwn) else {
            return context.note(.measured(.duplicates))
        }
        guard !isExpired(envelope, context) else { return context.drop(envelope.id, because: .ttl) }
        remember(envelope, context)
        if envelope.mode == .broadcast || envelope.receiver == session.user || options.has(.readOthers) {
            _ = deliver(envelope, &context)
        }
        guard envelope.receiver != session.user else { return }
        guard envelope.hopsLeft > 0 else { return context.drop(envelope.id, because: .hops) }
        relay(envelope, from: peer, &context)
    }

    // MARK: p2p

    private mutating func sendDirectly(_ envelope: Envelope, ticket: Ticket, _ context: inout Context) {
        guard let peer = peers.index(of: envelope.receiver) else {
            return report(envelope.id, ticket: ticket, as: .peerIsNotConnected, &context)
        }
        context.note(.measured(.transmissions))
        send(.message(envelope.forwarded(by: tag, trackLimit: 0)), to: peer, &context)
        guard !options.has(.earlySuccess) else { return report(envelope.id, ticket: ticket, as: nil, &context) }
        peers[peer].awaited.append((envelope.id, ticket))
    }

    /// The radio's own acknowledgement would not say that the peer's process has it. Receipts come in order.
    mutating func settle(_ id: Identifier, sentTo peer: Int, as error: SDKError?, _ context: inout Context) {
        guard peers[peer].awaited.first?.id == id else { return }
        report(id, ticket: peers[peer].awaited.removeFirst().ticket, as: error, &context)
    }

    private func report(_ id: Identifier, ticket: Ticket, as error: SDKError?, _ context: inout Context) {
        context.note(.settled(ticket, accepted: error == nil))
        if let error {
            context.emit(PhoneEvent.didFailSending, id, because: error)
        } else {
            context.emit(PhoneEvent.didSend, id)
        }
    }

    /// Returns false if it cannot be read.
    private func deliver(_ envelope: Envelope, _ context: inout Context) -> Bool {
        guard let data = envelope.isSealed ? session.keyring?.open(envelope) : envelope.content else {
            context.raise(.encryptionError)
            return false
        }
        context.note(.measured(.hops, Double(envelope.hopsTaken)))
        context.emit(
            Event(
                .message, context.symbol(text: envelope.mode.rawValue), context.symbol(envelope.id.text),
                context.symbol(envelope.sender.text), context.symbol(Bytes(decimal: envelope.hopsTaken)), data: data))
        return true
    }

    // MARK: Carrying

    private mutating func remember(_ envelope: Envelope, _ context: borrowing Context) {
        if options.has(.shortMemory) { session.seen.forget(allBut: 7) }
        session.seen.add(envelope, at: context.now, clock: context.unixTime.wholeMilliseconds)
    }

    private mutating func relay(_ envelope: Envelope, from peer: Int, _ context: inout Context) {
        let index = store(envelope, &context)
        noteSender(of: envelope, peer, inItemAt: index)
        log("carrying \(envelope.id.text), with \(envelope.hopsLeft.of("hop")) left", &context)
        offer(itemAt: index, isUrgent: false, &context)
    }

    /// A copy with more hops left takes the place of the first, so that a message's reach does not depend on timing.
    private mutating func takeRepeat(
        _ envelope: Envelope, storedAs serial: Int?, from peer: Int, _ context: inout Context
    ) {
        let upgrades = !options.has(.keepFirstCopy)
        guard let serial else {
            let isWanted = envelope.hopsLeft > 0 && envelope.receiver != session.user && !isExpired(envelope, context)
            if isWanted, upgrades { relay(envelope, from: peer, &context) }
            return
        }
        guard let index = session.store.index(of: serial) else { return }
        let isBetter = upgrades && envelope.hopsLeft > Int(session.store.items[index].hopsLeft) + 1
        if isBetter { replaceCopy(at: index, with: envelope) }
        if options.has(.forwardRepeats) { session.store.forgetRecipients(ofItemAt: index) }
        noteSender(of: envelope, peer, inItemAt: index)
        if isBetter || options.has(.forwardRepeats) { offer(itemAt: index, isUrgent: true, &context) }
    }

    private mutating func replaceCopy(at index: Int, with envelope: Envelope) {
        let better = forwarded(envelope)
        session.store.replaceCopy(at: index, with: better, heedingTrack: !options.has(.ignoreTrackList))
    }

    private mutating func noteSender(of envelope: Envelope, _ peer: Int, inItemAt index: Int) {
        if !options.has(.ignoreTrackList) {
            session.store.noteSender(peers[peer].identity, has: envelope.hopsLeft + 1, ofItemAt: index)
        }
    }

    /// Returns its index.
    private mutating func store(_ envelope: Envelope, _ context: inout Context) -> Int {
        if session.store.count >= options.storeSize {
            context.drop(session.store.remove(at: session.store.oldest), because: .store)
        }
        let arrival = session.seen.noteStored(envelope.id, as: session.store.nextSerial)
        let copy = forwarded(envelope)
        let index = session.store.add(
            copy, arrival: arrival ?? context.now, heedingTrack: !options.has(.ignoreTrackList))
        watchExpiry(ofItemAt: index, &context)
        return index
    }

    private func forwarded(_ envelope: Envelope) -> Envelope {
        envelope.forwarded(by: tag, trackLimit: limits.trackLength, countingHop: !options.has(.ignoreHopLimit))
    }

    private func isExpired(_ envelope: Envelope, _ context: borrowing Context) -> Bool {
        envelope.expiry <= context.unixTime.wholeMilliseconds && !options.has(.ignoreTTL)
    }
}
