import SquallCodecs
import SquallCore

/// The vendor's REST interface.
extension Member {
    /// A request to /rest/produce that waits for its answer.
    struct Produce {
        let request: HTTPRequest
        let stream: StreamID
        /// When it came, as a time since 1970.
        let received: Interval
    }

    func produce(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) {
        let produce = Produce(request: request, stream: stream, received: context.unixTime)
        held.insert(stream)
        guard let permissions = permissions(for: request, at: produce.received) else {
            return answer(produce, with: .denied, &context)
        }
        guard var publication = Publication(producedBy: request) else {
            return answer(produce, with: .failed, &context)
        }
        produced.number += 1
        publication.id = produced
        context.didReceive(Frame.publish(publication).summary)
        publish(publication, by: .rest(produce), permissions: permissions, &context)
    }

    func answer(_ produce: Produce, with result: PublishResult, _ context: inout Context) {
        guard held.remove(produce.stream) != nil else { return }
        let ack = PublishAck(result: result, subject: produce.request.query["subject"] ?? Bytes())
        context.willSend(Frame.publishAck(ack).summary, on: produce.stream)
        sockets.http.respond(
            to: produce.request, with: Self.reply(to: produce.request, at: produce.received, result),
            on: produce.stream, &context)
        released.append(produce.stream)
    }

    func refusal(ofOversized request: HTTPRequest, at time: Interval) -> HTTPResponse? {
        Route(of: request) == .produce && options.servesREST ? Self.reply(to: request, at: time, .tooLarge) : nil
    }

    func consume(_ request: HTTPRequest, _ context: inout Context) -> HTTPResponse {
        let (query, subject) = (request.query, request.query["subject"] ?? Bytes())
        func refusal(_ status: Int, _ result: PublishResult) -> HTTPResponse {
            HTTPResponse(
                status, json: ["subject": .string(subject), "messages": .array([]), "status": JSON(result.rawValue)])
        }
        let given = [query["history"], query["epoch"], query["seq"]]
        let numbers = given.map { $0?.unsigned() }
        guard subject.isSubject, zip(given, numbers).allSatisfy({ ($0 == nil) == ($1 == nil) }),
            (given[1] == nil) == (given[2] == nil)
        else { return refusal(400, .failed) }
        guard permissions(for: request, at: context.unixTime)?.allowsSubscribing(to: subject) == true else {
            return refusal(403, .denied)
        }
        guard cluster.service == .serving else { return refusal(503, .failed) }

        let position = numbers[1].flatMap { epoch in numbers[2].map { Position(epoch: epoch, number: $0) } }
        let deliveries = messages(of: subject, after: position, history: numbers[0] ?? 0, at: context.now)
        return HTTPResponse(200, json: ["subject": .string(subject), "messages": .array(deliveries.map(\.json))])
    }

    /// What a subscriber would be sent first.
    private func messages(of subject: Bytes, after position: Position?, history: Int, at now: Instant) -> [Delivery] {
        let archive = cluster.replica(of: subject).archive
        if let position, options.configuration.isGuaranteed {
            // No message has the epoch 0, so that asks for them all.
            let all = archive.history(of: subject, count: .max, at: now)
            if let run = position.epoch == 0
                ? (all.isEmpty ? nil : all) : archive.run(of: subject, after: position, at: now)
            {
                return run.map { Delivery(kind: .recovered, message: $0.message) }
            }
        } else if case let run = archive.history(of: subject, count: history, at: now), !run.isEmpty {
            return run.map { Delivery(kind: .historical, message: $0.message) }
        }
        return snapshot(of: subject).map { [$0] } ?? []
    }

    private func permissions(for request: HTTPRequest, at time: Interval) -> Permissions? {
        request.query["token"].flatMap { try? grant(for: $0, at: time).permissions }
    }

    private static func reply(to request: HTTPRequest, at time: Interval, _ result: PublishResult) -> HTTPResponse {
        let query = request.query
        let closure = query["closure"] ?? Bytes(decimal: time.wholeMilliseconds)
        return HTTPResponse(
            200,
            json: [
                "subject": .string(query["subject"] ?? Bytes()), "closure": .string(closure),
                "status": JSON(result.rawValue),
            ])
    }
}

extension Delivery {
    fileprivate var json: JSON {
        let (publication, position) = (
            message.publication, message.isGuaranteed ? message.position : Position(epoch: 0, number: 0)
        )
        return [
            "message_type": JSON(kind.rawValue), "content": .string(publication.plainContent ?? Bytes()),
            "closure": publication.closure.isEmpty ? .null : .string(publication.closure),
            "retained": .bool(publication.isRetained), "compressed": .bool(publication.isCompressed),
            "epoch": JSON(position.epoch), "seq": JSON(position.number),
        ]
    }
}
