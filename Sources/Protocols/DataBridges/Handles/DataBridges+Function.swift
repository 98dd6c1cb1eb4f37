import SquallCore

extension DataBridges {
    /// An RPC function or a client function. For runs to repeat, it must depend on nothing but its call.
    public typealias Function = @Sendable (Call, inout Response) -> Void

    /// What a function is given.
    public struct Call: Sendable {
        let envelope: Envelope
        /// How many calls this process has served before.
        public let number: Int

        /// The argument.
        public var data: String { envelope.payload.text }
        /// What a tracker event names the response by.
        public var id: String { envelope.rsub.text }
        /// The caller's session.
        public var session: String { envelope.caller.text }
        /// The `conn_info` of the caller's token, on a private RPC server.
        public var info: String { envelope.sourceInfo.text }
    }

    /// What a function sends back, and when. One that never ends its response leaves the caller to time out.
    public struct Response: Sendable {
        struct Part {
            enum Kind {
                case next, end, exception
            }

            let kind: Kind
            var data: Bytes
            /// Since the call came.
            let delay: Interval
        }

        /// Whether the callee is to be told if the response cannot be delivered.
        public var tracker: Bool = false
        private(set) var parts: [Part] = []
        private var elapsed: Interval = .zero

        /// Lets simulated time pass before what follows. Other calls go on meanwhile.
        public mutating func wait(_ duration: Duration) { wait(Interval(duration)) }
        /// Sends a part that is not the last.
        public mutating func next(_ data: String) { add(.next, Bytes(data)) }
        /// Sends the last part.
        public mutating func end(_ data: String) { add(.end, Bytes(data)) }
        /// Ends the call with an error, whose code the caller sees behind `ERR_`.
        public mutating func exception(code: String, message: String) {
            add(.exception, Envelope.describing(exception: Bytes(code), Bytes(message)))
        }

        /// The same, with other data in the part that ends it.
        func ending(with data: Bytes) -> Response {
            var response = self
            if let last = parts.firstIndex(where: { $0.kind == .end }) { response.parts[last].data = data }
            return response
        }

        mutating func wait(_ time: Interval) { elapsed = min(elapsed + max(time, .zero), .longest) }
        mutating func add(_ kind: Part.Kind, _ data: Bytes) {
            parts.append(Part(kind: kind, data: data, delay: elapsed))
        }
    }
}
