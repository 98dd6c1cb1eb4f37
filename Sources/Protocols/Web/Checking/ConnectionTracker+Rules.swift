import SquallCodecs
import SquallCore

/// The rules of HTTP and of RFC 6455.
extension ConnectionTracker {
    mutating func judge(
        _ utterance: Conversation.Utterance, from side: Side, on slot: Int, _ context: inout RuleContext
    )
        -> Observation?
    {
        if let (payload, isText) = utterance.message {
            // Many connections say the same, so their transcripts may share it.
            if latest[side.rawValue] != payload { latest[side.rawValue] = payload }
            return judge(
                message: payload, keeping: latest[side.rawValue], isText: isText, from: side, on: slot, &context)
        }
        guard !context.hasForeignTraffic || !passOverIfForeign(utterance, from: side, on: slot, &context) else {
            return nil
        }
        record(utterance, from: side, on: slot, at: context.now)
        guard case .frame(let frame) = utterance else { return judgeOther(utterance, from: side, on: slot, &context) }
        exerciseFraming(by: party(side, on: slot), &context)
        return judgeOther(frame, from: side, on: slot, &context)
    }

    mutating func judgeLastResponse(inGoodOrder: Bool, on slot: Int, _ context: inout RuleContext) -> Observation? {
        guard let last = self[slot].conversation.lastResponse(inGoodOrder: inGoodOrder) else { return nil }
        let observation = judge(.response(last.response, to: last.request), from: .server, on: slot, &context)
        return last.isWhole || observation == nil ? observation : .cutResponse(last.response, to: last.request)
    }

    mutating func judge(
        message: Bytes, keeping copy: Bytes, isText: Bool, from side: Side, on slot: Int, _ context: inout RuleContext
    ) -> Observation? {
        let sender = party(side, on: slot)
        record(WireMessage(isText ? .text : .binary, copy, from: sender.node, at: context.now), on: slot)
        guard !self[slot].ends[side].hasSentClose else {
            exerciseFraming(by: sender, &context)
            return judgeOther(.binary(message), from: side, on: slot, &context)
        }
        exerciseMessages(1, by: sender, areText: isText, &context)
        return isText ? .text(message, from: side) : .binary(message, from: side)
    }

    /// So many messages were sound.
    package func exerciseMessages(_ count: Int, by sender: Party, areText: Bool, _ context: inout RuleContext) {
        exerciseFraming(by: sender, times: count, &context)
        context.exercise(WebRule.fragments, by: sender, times: count)
        if areText { context.exercise(WebRule.utf8, by: sender, times: count) }
    }

    private func exerciseFraming(by sender: Party, times: Int = 1, _ context: inout RuleContext) {
        context.exercise(WebRule.masking, by: sender, times: times)
        context.exercise(WebRule.reserved, by: sender, times: times)
        context.exercise(WebRule.length, by: sender, times: times)
    }

    private mutating func record(_ utterance: Conversation.Utterance, from side: Side, on slot: Int, at now: Instant) {
        let sender = party(side, on: slot)
        var shown = utterance
        if sender.isReal, case .request(let request) = utterance { shown = .request(pattern.masking(request)) }
        record(WireMessage(shown, or: segment, from: sender.node, at: now), on: slot)
    }

    mutating func record(_ message: consuming WireMessage, on slot: Int) {
        self[slot].transcript.append(message)
        if self[slot].ends.client.party.isScripted || self[slot].ends.server.party.isScripted {
            recordForScripts(on: slot)
        }
    }

    /// The side has ended its direction, which is one way to refuse.
    mutating func hangUp(_ side: Side, on slot: Int, _ context: inout RuleContext) {
        recordReply(WebRule.failsOnError, by: side, on: slot, &context)
        recordReply(WebRule.httpRefusal, by: side, on: slot, &context)
        windDown(slot, begunBy: side, context)
    }

    /// A control frame, or a message that follows its sender's close frame.
    @inline(never) private mutating func judgeOther(
        _ frame: WebSocketMessage, from side: Side, on slot: Int, _ context: inout RuleContext
    )
        -> Observation?
    {
        let sender = self[slot].ends[side].party
        switch frame {
        case .text, .binary:
            recordViolation(side, of: WebRule.closeLast, "sent a message after its close frame", on: slot, &context)
            return nil
        case .ping(let payload):
            context.exercise(WebRule.control, by: sender)
            expectReply(
                WebRule.pingAnswered, by: side.other, subject: payload, "did not answer a ping frame", on: slot,
                &context)
            return .ping(from: side)
        case .pong(let payload):
            context.exercise(WebRule.control, by: sender)
            // A pong may skip the pings before its own.
            recordReply(WebRule.pingAnswered, by: side, subject: payload, andEarlier: true, on: slot, &context)
            return .pong(from: side)
        case .close(let code, _):
            for rule in [WebRule.control, .closeCode, .closeLast] { context.exercise(rule, by: sender) }
            recordReply(WebRule.closeAnswered, by: side, on: slot, &context)
            recordReply(WebRule.failsOnError, by: side, on: slot, &context)
            self[slot].ends[side].hasSentClose = true
            windDown(slot, owing: WebRule.closeAnswered, by: side.other, "did not answer a close frame", &context)
            return .close(code: code, from: side)
        }
    }

    private mutating func judgeOther(
        _ utterance: Conversation.Utterance, from side: Side, on slot: Int, _ context: inout RuleContext
    ) -> Observation? {
        let sender = self[slot].ends[side].party
        switch utterance {
        case .request(let request):
            context.exercise(WebRule.httpSyntax, by: sender)
            guard WebSocketHandshake.isRequested(by: request) else {
                return request.isPreflight ? nil : .request(request)
            }
            let isSound =
                WebSocketHandshake.refusal(of: request) == nil
                || context.hasForeignTraffic && WebSocketHandshake.isOfLateDraft(request)
            self[slot].isHandshakeSound = isSound
            check(isSound, WebRule.handshakeRequest, by: side, "sent a malformed handshake", on: slot, &context)
            return .handshake
        case .response(let response, let request):
            context.exercise(WebRule.httpSyntax, by: sender)
            if case nil = request, response.status >= 400 {
                recordReply(WebRule.httpRefusal, by: side, on: slot, &context)
            }
            return request.flatMap { judge(response, to: $0, on: slot, &context) }
        case .badHTTP(let error):
            recordViolation(side, of: WebRule.httpSyntax, error.complaint, on: slot, &context)
            if side == .client {
                windDown(slot, owing: WebRule.httpRefusal, by: .server, "did not refuse a malformed request", &context)
            }
        case .badFrame(let error):
            recordViolation(side, of: error.rule, error.complaint, on: slot, &context)
            windDown(slot, owing: WebRule.failsOnError, by: side.other, "went on after a bad frame", &context)
        case .unreadable, .frame:
            context.unreadable += 1
            windDown(slot, begunBy: side, context)
        }
        return .over(lostBy: nil)
    }

    private mutating func judge(
        _ response: HTTPResponse, to request: HTTPRequest, on slot: Int, _ context: inout RuleContext
    )
        -> Observation?
    {
        let handshake = self[slot].conversation.isAwaitingUpgrade ? nil : self[slot].isHandshakeSound.take()
        let isSound = handshake == true
        guard response.status == 101 else {
            if handshake == false {
                context.exercise(WebRule.handshakeAccept, by: self[slot].ends.server.party)
            }
            return request.isPreflight ? nil : .response(response, to: request)
        }
        guard !response.leavesForOtherProtocol(offeredBy: request) else {
            context.unreadable += 1
            return nil
        }
        guard isSound, WebSocketHandshake.isAccepted(by: response, request: request) else {
            let complaint = isSound ? "upgraded with the wrong proof or headers" : "upgraded a malformed handshake"
            recordViolation(.server, of: WebRule.handshakeAccept, complaint, on: slot, &context)
            if isSound {
                windDown(slot, owing: WebRule.failsOnError, by: .client, "went on after a bad proof", &context)
            }
            return nil
        }
        context.exercise(WebRule.handshakeAccept, by: self[slot].ends.server.party)
        guard response.unknownExtensions != nil else { return .upgraded(request) }
        context.unreadable += 1
        return nil
    }

    private mutating func windDown(_ slot: Int, begunBy side: Side, _ context: borrowing RuleContext) {
        dropPendingReplies(on: slot, asClosedBy: side, context)
        self[slot].isWindingDown = true
    }

    /// In a capture, it may take the responder's last packets to show that a late answer was never sent.
    private mutating func dropPendingReplies(on slot: Int, asClosedBy side: Side, _ context: borrowing RuleContext) {
        var kept: [Connection.PendingReply] = []
        for var pending in self[slot].pendingReplies where context.isCapture {
            if !self[slot].isWindingDown {
                pending.wasLateAtClose =
                    pending.responder != side && self[slot].deadline(of: pending, context) <= context.now
            }
            if pending.wasLateAtClose { kept.append(pending) }
        }
        self[slot].pendingReplies = kept
    }

    /// Every other pending reply lapses, and this is the last.
    private mutating func windDown(
        _ slot: Int, owing rule: WebRule, by side: Side, _ complaint: String, _ context: inout RuleContext
    ) {
        guard !self[slot].isWindingDown else { return }
        dropPendingReplies(on: slot, asClosedBy: side.other, context)
        expectReply(rule, by: side, complaint, on: slot, &context)
        self[slot].isWindingDown = true
    }
}

extension HTTPError {
    fileprivate var complaint: String {
        switch self {
        case .malformedStartLine, .unsupportedVersion, .startLineTooLong: "sent a malformed start line"
        case .malformedHost: "did not name exactly one host"
        case .malformedHeader, .headTooLarge: "sent a malformed header"
        case .malformedLength, .unsupportedEncoding, .bodyTooLarge: "stated a malformed length"
        case .malformedChunk: "sent a malformed chunk"
        }
    }
}

extension WebSocketError {
    fileprivate var rule: WebRule {
        switch self {
        case .reservedBits, .unknownOpcode, .malformedCompression: .reserved
        case .wrongMasking: .masking
        case .malformedLength, .tooLarge: .length
        case .malformedControlFrame: .control
        case .unexpectedContinuation, .interruptedMessage: .fragments
        case .invalidCloseCode: .closeCode
        case .invalidText: .utf8
        }
    }

    fileprivate var complaint: String {
        switch self {
        case .reservedBits: "set a reserved bit"
        case .malformedCompression: "marked a message as compressed that does not inflate"
        case .unknownOpcode: "used a reserved opcode"
        case .wrongMasking: "masked a frame wrongly for its side"
        case .malformedLength, .tooLarge: "wrote a length in more bytes than it needs"
        case .malformedControlFrame: "sent a control frame that is fragmented, too long or cut short"
        case .unexpectedContinuation: "continued a message that it had not begun"
        case .interruptedMessage: "began a message inside another"
        case .invalidCloseCode: "closed with a code that may not be sent"
        case .invalidText: "sent text that is not UTF-8"
        }
    }
}
