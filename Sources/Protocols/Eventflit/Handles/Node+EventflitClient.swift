import SquallCodecs
import SquallCore

extension Eventflit {
    /// What a global binding is given: any event of any channel, or an error.
    public struct Message: Equatable, Sendable {
        /// Such as `new-price` or `eventflit:error`.
        public let event: String
        /// Nil for an event of the connection.
        public let channel: String?
        /// A string unless it is JSON and the client attempts to return that.
        public let data: JSON
    }

    /// A client's push notifications, which need a ``Gateway``.
    public struct NativePush {
        fileprivate let client: Node<Client>

        /// Registers the device. The delegate is told how that went.
        public func register(deviceToken: [UInt8]) { client.step("register", ["token": Literal(deviceToken.hex)]) }

        /// Asks for an interest's notifications, now or once the device is registered.
        public func subscribe(interestName: String) {
            client.call("subscribe_interest", ["interest": .text(interestName)])
        }

        /// Drops an interest.
        public func unsubscribe(interestName: String) {
            client.call("unsubscribe_interest", ["interest": .text(interestName)])
        }
    }
}

extension Node<Eventflit.Client> {
    /// Of its connection.
    public var state: Eventflit.Client.State { inspect(Client.self) { client, _ in client.state } ?? .disconnected }

    /// Nil unless it is connected.
    public var socketID: String? { inspect(Client.self) { client, _ in client.session?.socketID.text } }

    /// Its push notifications.
    public var nativeEventflit: Eventflit.NativePush { Eventflit.NativePush(client: self) }

    /// Opens the connection, and keeps it open.
    public func connect() { call("connect") }

    /// Closes it, or stops reconnecting.
    public func disconnect() { call("disconnect") }

    /// Calls back with each new state.
    public func onStateChange(_ callback: @escaping (Eventflit.Client.State) -> Void) { onState { callback($1) } }

    /// Joins a channel, now and after each reconnect. An `auth` is good for the present socket only.
    @discardableResult public func subscribe(_ channel: String, auth: Eventflit.Auth? = nil) -> Eventflit.Channel {
        if let auth {
            step("subscribe", ["channel": Literal(channel)].adding(auth.arguments))
        } else {
            call("subscribe", ["channel": .text(channel)])
        }
        return Eventflit.Channel(name: channel, client: self)
    }

    /// The same, and calls back with each member who comes or goes. The callbacks replace those of an earlier call.
    @discardableResult public func subscribeToPresenceChannel(
        _ name: String, auth: Eventflit.Auth? = nil, onMemberAdded: ((Eventflit.Channel.Member) -> Void)? = nil,
        onMemberRemoved: ((Eventflit.Channel.Member) -> Void)? = nil
    ) -> Eventflit.Channel {
        let channel = subscribe(name, auth: auth)
        // The server does not repeat the info of a member who leaves.
        func presentInfos() -> [String: String] { Dictionary(channel.members.map { ($0.id, $0.info) }) { $1 } }
        var infos = presentInfos()
        let listeners = [
            listen(to: ClientEvent.subscribed, where: "channel", is: name) { _ in infos = presentInfos() },
            listen(to: .memberAdded, where: "channel", is: name) {
                infos[$0["member"]] = $0["data"]
                onMemberAdded?(Eventflit.Channel.Member(id: $0["member"], info: $0["data"]))
            },
            listen(to: .memberRemoved, where: "channel", is: name) {
                let info = infos.removeValue(forKey: $0["member"]) ?? ""
                onMemberRemoved?(Eventflit.Channel.Member(id: $0["member"], info: info))
            },
        ]
        presenceListeners.removeAll(from: name)
        for id in listeners { presenceListeners.add(id, to: name, event: nil) { stopListening(id) } }
        return channel
    }

    /// Leaves a channel. Its bindings are called again if it is joined again.
    public func unsubscribe(_ channel: String) { call("unsubscribe", ["channel": .text(channel)]) }

    /// One of the channels that it has subscribed to.
    public func findChannel(_ name: String) -> Eventflit.Channel? {
        inspect(Client.self) { client, _ in client.subscriptions[named: Bytes(name)] }
            .map { _ in Eventflit.Channel(name: name, client: self) }
    }

    /// Calls back with every event of every channel, and with the server's errors.
    @discardableResult public func bind(_ callback: @escaping (Eventflit.Message) -> Void) -> BindingID {
        bindInSDK(event: nil, on: nil) { text in
            guard let message = try? JSON(parsing: text), let event = message["event"]?.string else { return }
            callback(
                Eventflit.Message(
                    event: event.text, channel: message["channel"]?.text.text, data: message["data"] ?? .null))
        }
    }

    /// Removes a global binding.
    public func unbind(_ id: BindingID) { bindings.remove(id, from: nil) }

    /// Removes all global bindings.
    public func unbindAll() { bindings.removeAll(from: nil) }

    /// By their channels.
    var bindings: BindingList<String?> { companion(BindingList.init) }

    /// By their channels too, but apart from the bindings, since unbinding leaves them.
    private var presenceListeners: BindingList<String> { companion(BindingList.init) }

    /// For what the SDK tells only its bindings of.
    func bindInSDK(event: String?, on channel: String?, _ callback: @escaping (Bytes) -> Void) -> BindingID {
        let id = listen(toBinding: ClientEvent.callback) { callback($0.data) }
        call("bind", ["id": id.text, "channel": channel, "event": event].compactMapValues { $0.map(Value.text) })
        bindings.add(id, to: channel, event: event) {
            stopListening(id)
            call("unbind", ["id": .text(id.text)])
        }
        return id
    }
}
