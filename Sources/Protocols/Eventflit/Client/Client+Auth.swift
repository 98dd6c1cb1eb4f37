import SquallCodecs
import SquallCore
import SquallWeb

/// Getting signatures, for channels and for signing in.
extension Client {
    /// Stands for the sign-in where a channel's name is expected.
    private static var signInRequest: Bytes { Bytes() }

    mutating func requestGrant(for index: Int, on session: Session, _ context: inout Context) {
        let channel = subscriptions[index].name
        change(index) { $0.progress = .authorizing }
        switch options.authMethod {
        case .endpoint, .requestBuilder:
            ask(options.authPath ?? session.dialect.authPath, about: channel, on: session, &context)
        case .inline:
            // As in the SDK, a user with no id is known by the socket's.
            let member = Member(id: options.userID ?? session.socketID, info: options.userInfo)
            granted(
                Grant(options.credentials, socketID: session.socketID, channel: channel, member: member), channel,
                &context)
        case .authorizer:
            context.emit(Event(ClientEvent.authorize.kind, subscriptions[index].symbol, data: session.socketID))
        case .none:
            denied(channel, code: "no_auth_method", "auth_method is none, which allows only public channels", &context)
        }
    }

    mutating func requestSignIn(_ context: inout Context) {
        guard let session, signIn == .wanted else { return }
        guard session.dialect == .pusher else {
            return context.emitError(code: "unsupported", "signing in needs a server with dialect: pusher")
        }
        signIn = .requested
        guard options.authMethod == .inline else {
            return ask(session.dialect.userAuthPath, about: Self.signInRequest, on: session, &context)
        }
        let user = Member(id: options.userID ?? Bytes(context.nodeName), info: options.userInfo)
        let grant = Grant(
            options.credentials, socketID: session.socketID, userData: user.userData(watchlist: options.watchlist))
        granted(grant, Self.signInRequest, &context)
    }

    mutating func signedIn(by message: Envelope, _ context: inout Context) {
        let data = message.json["user_data"]?.string ?? Bytes()
        guard signIn == .requested, let user = (try? JSON(parsing: data)).flatMap(Member.init(user:)) else { return }
        context.emit(Event(ClientEvent.signedIn.kind, context.symbol(user.id), data: data))
        subscribe(to: ChannelKind.userChannel(of: user.id), grant: nil, &context)
    }

    func watchlistChanged(by message: Envelope, _ context: inout Context) {
        for event in message.json["events"]?.elements ?? [] {
            let name = context.symbol(event["name"]?.text ?? Bytes())
            for user in event["user_ids"]?.elements ?? [] {
                context.emit(Event(ClientEvent.watchlist.kind, name, context.symbol(user.text)))
            }
        }
    }

    /// A failure is not retried until the next socket, or the next `subscribe`.
    mutating func authEndpointAnswered(_ channel: Bytes, _ result: HTTPResult, _ context: inout Context) {
        if case .success = result { context.didReceive(MessageSummary(MessageType.authReply, channel: channel)) }
        guard let grant = result.success.flatMap({ Grant(parsing: $0.body) }) else {
            return denied(channel, code: result.code, result.message(from: "the auth endpoint"), &context)
        }
        granted(grant, channel, &context)
    }

    mutating func authorizerAnswered(_ channel: Bytes, socketID: Bytes?, _ grant: Grant?, _ context: inout Context) {
        guard socketID == nil || socketID == session?.socketID || has(.staleAuth) else { return }
        guard let grant else { return denied(channel, code: "denied", "the authorizer gave no signature", &context) }
        granted(grant, channel, &context)
    }

    private mutating func ask(_ path: Bytes, about channel: Bytes, on session: Session, _ context: inout Context) {
        guard !options.backends.isEmpty else {
            return denied(channel, code: "no_backend", "the scenario has no backend to sign for it", &context)
        }
        let backend = Endpoint(options.backends[context.nodeIndex % options.backends.count])
        let endpoint = authEndpoint ?? AuthEndpoint(backend, timeout: options.authTimeout)

        // A real backend would know the user from a cookie.
        var form = Form(["socket_id": session.socketID])
        if channel != Self.signInRequest { form.fields.append(("channel_name", channel)) }
        form.fields.append(("user_id", options.userID ?? Bytes(context.nodeName)))
        if let info = options.userInfo { form.fields.append(("user_info", info)) }
        if channel == Self.signInRequest { form.fields += options.watchlist.map { ("watch", $0) } }
        form.fields += options.authParams.map { ($0.name, $0.text) }

        var headers = endpoint.http.pipeline.headers(contentType: "application/x-www-form-urlencoded", context)
        for (name, text) in options.authHeaders { headers.add(name, text) }
        endpoint.http.send(
            HTTPRequest("POST", path.escapedAsTarget, headers: headers, body: form.encoded()), for: channel,
            summary: MessageSummary(MessageType.auth, channel: channel), &context)
        authEndpoint = endpoint
    }

    private mutating func granted(_ grant: Grant, _ channel: Bytes, _ context: inout Context) {
        if channel == Self.signInRequest, let session {
            return send(Outgoing(.signin, in: session.dialect, data: grant.signIn, quoted: false), &context)
        }
        guard let index = subscriptions.place(of: channel), subscriptions[index].progress == .authorizing else {
            return
        }
        request(index, grant: grant, &context)
    }

    private mutating func denied(_ channel: Bytes, code: String, _ message: String, _ context: inout Context) {
        guard channel != Self.signInRequest else {
            signIn = .wanted
            return context.emitError(code: code, message)
        }
        guard let index = subscriptions.place(of: channel), subscriptions[index].progress == .authorizing else {
            return
        }
        failToJoin(index, code: code, message, &context)
    }
}

/// A client's connection to its backend, whose tokens are channels. A class, to take no room in other clients.
final class AuthEndpoint {
    var http: HTTPClient<Bytes>

    init(_ backend: Endpoint, timeout: Interval) {
        http = HTTPClient(server: backend, timeout: timeout, keepAlive: .zero)
    }
}
