import SquallCodecs
import SquallCore
import SquallWeb

/// Calls to the server, through the cache.
extension Client {
    struct RemoteCall {
        let call: Call
        let cache: (key: Bytes, policy: Cache.Policy)?
        let ticket: Ticket
        let started: Instant
    }

    mutating func make(_ call: Call, _ context: inout Context) {
        do {
            _ = try options.endpoint()
            switch try Requestable(call.requestable) {
            case .remote(let names): try send(call, names: names, &context)
            case .local(let database, let verb): try perform(verb, on: options.database(database), for: call, &context)
            }
            if options.logsItself { logger.log(.debug, "[c8o] call \(call.requestable)", &context) }
        } catch {
            fail(call, with: error, &context)
        }
    }

    mutating func end(_ remote: RemoteCall, with result: Result<HTTPResponse, CallError>, _ context: inout Context) {
        switch result {
        case .success(let response):
            durable.login.take(response, to: remote, in: pool.jar.sessionID, at: context.now)
            if remote.call.requestable == durable.login.call?.requestable || durable.login.call == nil {
                loginRepeat = .needless
            }
            end(
                remote, with: response.isSuccess ? .success(response.body) : .failure(CallError(response)),
                from: .server, &context)
        case .failure(let error):
            if loginRepeat == .underWay, remote.call.requestable == durable.login.call?.requestable {
                loginRepeat = .failed
            }
            let isLax = options.defects.contains(.serveExpired)
            let body = remote.cache.flatMap { durable.cache.reply(for: $0.key, evenIfExpired: isLax, context) }
            end(remote, with: body.map(Result.success) ?? .failure(error), from: .cache, &context)
        }
    }

    /// Calls the success handler, which makes the chain's next call.
    mutating func succeed(
        _ call: Call, with body: Bytes, read reply: JSON, from source: ClientEvent.Source, cacheKey: Bytes = Bytes(),
        _ context: inout Context
    ) {
        context.emit(
            Event(
                ClientEvent.reply.kind, context.symbol(call.requestable), context.symbol(call.tag),
                context.symbol(text: source.rawValue), context.symbol(cacheKey), data: body))
        // A chain that writes would otherwise set its own live request off without end.
        if source != .live, let next = call.next(after: reply) { pendingCalls.append(next) }
    }

    mutating func fail(_ call: Call, with error: CallError, _ context: inout Context) {
        if call.leadsToLiveSync, error.code.tellsOfOutage { replications.service.hasFailed = true }
        context.emit(error, requestable: call.requestable, tag: call.tag)
    }

    private mutating func send(_ call: Call, names: [(name: Bytes, value: Bytes)], _ context: inout Context)
        throws(CallError)
    {
        guard call.liveID == nil else { throw .notLive }
        var form = Form(fields: call.form.fields + names)
        let cache = try call.cachePolicy().map { (key: Cache.key(of: form, as: call.format), policy: $0) }
        callCount &+= 1
        let remote = RemoteCall(call: call, cache: cache, ticket: Ticket(callCount), started: context.now)
        if call.leadsToLiveSync { replications.service.openChains += 1 }
        context.note(.callStarted(remote.ticket, deadline: context.now + options.timeout))
        if let cache, cache.policy.priority == .local, loginRepeat != .underWay,
            let body = durable.cache.reply(for: cache.key, context)
        {
            return end(remote, with: .success(body), from: .cache, &context)
        }
        if !options.defects.contains(.noDeviceID) { form.fields.append(("__uuid", context.deviceID)) }
        let endpoint = try options.endpoint()
        let path: Bytes = "\(endpoint.base)/projects/\(endpoint.project.percentEncoded)\(call.format.path)"
        pool.post(form, to: path, for: .call(remote), context)
    }

    private mutating func end(
        _ remote: RemoteCall, with result: Result<Bytes, CallError>, from source: ClientEvent.Source,
        _ context: inout Context
    ) {
        if remote.call.leadsToLiveSync { replications.service.openChains -= 1 }
        do throws(CallError) {
            let body = try result.get()
            let reply = try remote.call.format.read(body)
            if options.failsOnErrors, let error = (reply["document"] ?? reply)["error"], error["attr"] != nil {
                throw CallError("error_document", error["message"]?.text ?? Bytes())
            }
            if source == .server, let (key, policy) = remote.cache {
                durable.cache.store(body, for: key, policy, &context)
            }
            context.note(.callEnded(remote.ticket, started: remote.started, succeeded: true))
            succeed(
                remote.call, with: body, read: reply, from: source, cacheKey: remote.cache?.key ?? Bytes(), &context)
        } catch {
            context.note(.callEnded(remote.ticket, started: remote.started, succeeded: false))
            fail(remote.call, with: error, &context)
        }
    }
}

extension CallError {
    static let notLive: CallError = CallError("invalid_live", "only get, all, view and get_attachment can be live")
}
