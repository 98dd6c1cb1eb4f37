import SquallCodecs
import SquallCore

extension Publication {
    /// What a request to /rest/produce asks for, without an id. Nil if `retained` or `qos` has no such value,
    /// or the content is not UTF-8.
    init?(producedBy request: HTTPRequest) {
        let query = request.query
        guard request.body.span.firstInvalidUTF8 == nil,
            let isRetained = Bool(query["retained"]?.text.lowercased() ?? "true"),
            let qos = QoS(rawValue: query["qos"]?.text.lowercased() ?? QoS.guaranteed.rawValue)
        else { return nil }
        self.init(
            subject: query["subject"] ?? Bytes(), qos: qos, isRetained: isRetained,
            closure: query["closure"] ?? Bytes(),
            content: request.body)
    }
}

extension PublishResult {
    /// From the answer to such a request.
    init?(reportedIn response: HTTPResponse) {
        self.init(rawValue: (try? JSON(parsing: response.body))?["status"]?.string?.text ?? "")
    }
}
