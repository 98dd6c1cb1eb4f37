import SquallCore
import SquallWire

/// The HTTP API that backends publish through.
extension Server {
    private static var channelsPerPublish: ClosedRange<Int> { 1...100 }

    mutating func answer(_ request: HTTPRequest, on stream: StreamID, _ context: inout Context) -> HTTPResponse {
        guard request.path == options.credentials.eventsPath else { return HTTPResponse(404, text: "Not found") }
        guard request.method == "POST" else { return HTTPResponse(405, headers: HTTPHeaders(["Allow": "POST"])) }

        let body = (try? JSON(parsing: request.body)) ?? .null
        let name = body["name"]?.string ?? Bytes()
        let channels = (body["channels"]?.elements ?? body["channel"].map { [$0] } ?? []).map { $0.string ?? Bytes() }
        let channel = channels.first ?? Bytes()
        context.didReceive(MessageSummary(MessageType.publish, channel: channel, name: name))

        if let objection = options.credentials.objection(to: request, at: context.unixTime) {
            return HTTPResponse(401, text: objection)
        }
        guard let data = body["data"]?.string else { return HTTPResponse(400, text: "data must be a string") }
        guard EventName.isValid(name) else { return HTTPResponse(400, text: EventName.rule) }
        guard Self.channelsPerPublish.contains(channels.count), channels.allSatisfy({ ChannelKind(of: $0) != nil })
        else {
            return HTTPResponse(400, text: "name 1 to 100 channels; \(ChannelKind.rule)")
        }
        guard data.count <= options.eventLimit.bytes else {
            return HTTPResponse(413, text: "data is larger than max_event_size, \(options.eventLimit)")
        }

        let excluded = body["socket_id"]?.string.flatMap { streamsBySocketID[$0] }
        for channel in channels {
            broadcast(Outgoing(event: name, channel: channel, data: data), in: channel, except: excluded, &context)
        }
        context.willSend(MessageSummary(MessageType.publishAck, channel: channel, name: name), on: stream)
        return HTTPResponse(200, json: [:])
    }
}
