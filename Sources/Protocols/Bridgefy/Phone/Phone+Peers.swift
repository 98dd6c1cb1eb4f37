import SquallCore

/// Who is linked, and what each is sent next.
extension Phone {
    mutating func greet(_ link: RadioLink, _ context: inout Context) {
        peers.append(Peer(link: link))
        send(.hello(user: session.user, launch: launch), to: peers.count - 1, &context)
    }

    mutating func read(_ bytes: Bytes, from peer: Int, _ context: inout Context) {
        guard Envelope.isWellFormed(bytes.span), peers[peer].user != nil else {
            return read(control: bytes, from: peer, &context)
        }
        let envelope = Envelope(wellFormed: bytes)
        context.didReceive(MeshPacket.message(envelope).summary)
        if !requested.isEmpty { closeRequest(for: envelope.id, to: peer) }
        receive(envelope, from: peer, &context)
    }

    private mutating func read(control bytes: Bytes, from peer: Int, _ context: inout Context) {
        guard let packet = MeshPacket(bytes), (packet.kind == .hello) == (peers[peer].user == nil) else {
            return context.raise(.encodingError)
        }
        context.didReceive(packet.summary)
        switch packet {
        case .hello(let user, let launch): meet(user, during: launch, as: peer, &context)
        // One that follows a hello has been read already, and any other is refused above.
        case .message: break
        case .ids(let list, let ids): read(ids, as: list, from: peer, &context)
        case .routing(let news): hear(news, from: peer, &context)
        case .receipt(let id, let isRead): settle(id, sentTo: peer, as: isRead ? nil : .encryptionError, &context)
        case .keyOffer(let key): takeKey(key, from: peer, isOffer: true, &context)
        case .keyReply(let key): takeKey(key, from: peer, isOffer: false, &context)
        }
    }

    mutating func lose(_ index: Int, _ context: inout Context) {
        while let (id, _) = peers[index].awaited.first { settle(id, sentTo: index, as: .peerIsNotConnected, &context) }
        let peer = peers.removeCompactly(at: index)
        roster = nil
        for _ in 0..<peer.transfers.copyCount { context.note(.measured(Drop.link.gauge)) }
        guard let user = peer.user else { return }
        if peer.isOfferedKey { context.emit(PhoneEvent.didFailToSecure, user, because: .inconsistentConnection) }
        if !peers.indices.contains(where: { peers[$0].user != nil }) { context.note(.disconnected(deliberately: true)) }
        context.emit(Event(PhoneEvent.didDisconnect.kind, data: user.bytes))
        if !peer.exchange.requested.isEmpty { giveUp(peer.exchange.requested.entries.map(\.value), &context) }
    }

    /// At once, ahead of all that is stored.
    mutating func send(_ packet: MeshPacket, to peer: Int, _ context: inout Context) {
        peers[peer].transfers.addOther()
        context.willTransmit(packet.summary)
        context.transmit(uncounted: packet.encoded, on: peers[peer].link)
    }

    // MARK: Forwarding

    /// Its addressee is served first. An item that has been offered before is `urgent`, since cursors have passed it.
    mutating func offer(itemAt index: Int, isUrgent: Bool, _ context: inout Context) {
        let serial = session.store.items[index].serial
        let addressee = peers.index(of: session.store.items[index].copy.receiver)
        guard options.floods else {
            if let addressee { offer(itemsAt: index..<index + 1, to: addressee, &context) }
            for peer in peers.indices where peer != addressee { offer(itemsAt: index..<index + 1, to: peer, &context) }
            return
        }
        if let addressee {
            peers[addressee].urgent.append(serial)
            fill(addressee, &context)
        }
        for peer in peers.indices where peers[peer].user != nil && peer != addressee {
            if isUrgent, peers[peer].cursor > serial { peers[peer].urgent.append(serial) }
            fill(peer, &context)
        }
    }

    mutating func confirmTransfer(to peer: Int, _ context: inout Context) {
        if let copy = peers[peer].transfers.removeFirst(), let index = session.store.index(of: copy.serial),
            let cause = session.store.confirm(
                itemAt: index, hopsLeft: copy.hopsLeft, at: peers[peer].identity, limit: limits.propagation)
        {
            context.drop(session.store.remove(at: index), because: cause)
        }
        // Half a window is enough to keep the radio busy.
        if peers[peer].user != nil, peers[peer].transfers.count <= Transfers.window / 2 { fill(peer, &context) }
    }

    private mutating func meet(_ user: Identifier, during launch: UInt8, as peer: Int, _ context: inout Context) {
        if user == session.user { context.raise(.duplicateUserId) }
        if !peers.indices.contains(where: { peers[$0].user != nil }) { context.note(.connected) }
        peers[peer].user = user
        peers[peer].identity = Peer.Identity(tag: user.tag, launch: launch)
        if roster?.append(user, as: peer) == false { roster = nil }
        context.emit(Event(PhoneEvent.didConnect.kind, data: user.bytes))
        guard options.floods else {
            consultPolicy(&context) { $0.meet(MeshUser(user), &$1) }
            return offer(itemsAt: session.store.items.indices, to: peer, &context)
        }
        for index in session.store.items.indices where session.store.items[index].copy.isAddressed(to: user) {
            peers[peer].urgent.append(session.store.items[index].serial)
        }
        fill(peer, &context)
    }

    /// Sends the peer stored messages until its window is full.
    private mutating func fill(_ peer: Int, _ context: inout Context) {
        guard session.store.nextSerial > 0 else { return }
        guard options.floods else { return serveRequests(of: peer, &context) }
        guard peers[peer].isBehind(session.store.nextSerial) else { return }
        peers[peer].flood(from: &session.store, CarryingTerms(limits, options, context), &context)
    }
}
