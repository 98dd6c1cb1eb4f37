import SquallCore

/// The libraries' methods. Where one would throw, the application gets an `error` event.
extension Library {
    enum Command {
        case connect, disconnect, ping, resetQueue
        case hold(Subscription.Kind, Bytes)
        case release(Subscription.Kind, Bytes)
        case authorize(name: Bytes, session: Bytes?, LibraryOptions.TokenSource, token: Bytes?)
        case publish(OutgoingEnvelope)
        case call(OutgoingEnvelope, ttl: Interval, binding: Bytes?)
        case registerFunction(FunctionName, DataBridges.Function?)
        case unregisterFunction(FunctionName)
        case lookUp(LookUp, channel: Bytes?, server: Bytes?)
        case bind(Binding)
        case unbind(BindingFilter)
        /// One for each of a step's recipients.
        case several([Command])
        /// A step that turned out wrong once its nodes were drawn.
        case refused(LibraryError)

        /// The channel or RPC server that an error is to name.
        fileprivate var subject: Bytes {
            switch self {
            case .hold(_, let name), .release(_, let name): name
            case .publish(let message): message.target
            default: Bytes()
            }
        }
    }

    mutating func perform(_ command: Command, _ context: inout Context) {
        do throws(LibraryError) {
            switch command {
            case .connect: try connect(&context)
            case .disconnect: disconnect(&context)
            case .ping: try connection.ping(&context)
            case .resetQueue: try callee.resetQueue(connection, &context)
            case .hold(let kind, let name): try subscriptions.hold(kind, name, &connection, &caller, &context)
            case .release(let kind, let name): try subscriptions.release(kind, name, connection, &caller, &context)
            case .authorize(let name, let session, let source, let token):
                subscriptions.authorize(
                    name, session: session, with: source, token: token, connection, &caller, &context)
            case .publish(let message): try publish(message, &context)
            case .call(let envelope, let ttl, let binding): call(envelope, ttl: ttl, binding: binding, &context)
            case .registerFunction(let name, let function): try callee.register(function, as: name)
            case .unregisterFunction(let name): callee.unregister(name)
            case .lookUp(let question, let channel, let server):
                lookUp(question, channel: channel, server: server, &context)
            case .bind(let binding): try bind(binding)
            case .unbind(let filter): connection.bindings.unbind(filter)
            case .several(let commands) where commands.isEmpty:
                throw LibraryError(.invalidTarget, in: .connect, "'to' came to nobody but the sender")
            case .several(let commands): for command in commands { perform(command, &context) }
            case .refused(let error): throw error
            }
        } catch {
            context.emit(error.event(about: context.symbol(command.subject), &context))
        }
    }

    private mutating func call(_ call: OutgoingEnvelope, ttl: Interval, binding: Bytes?, _ context: inout Context) {
        let kind = CallKind(of: call.type) ?? .rpc
        let handle = connection.makeHandle(&context)
        let target = context.symbol(call.target)
        caller.open(call, as: kind, to: target, handle: handle, ttl: ttl, binding: binding, &context)
        do throws(LibraryError) {
            guard !call.subject.isEmpty else {
                throw LibraryError(.invalidFunctionName, in: kind.operation, "a call needs a function")
            }
            guard connection.session != nil else {
                throw .disconnected(in: kind.operation, by: kind == .rpc ? .network : .library)
            }
            guard kind == .rpc || !call.target.isEmpty else { throw .noSession(in: kind.operation) }
            guard kind == .rpc else { return caller.dispatch(call, handle: handle, connection, &context) }
            try subscriptions.route(call, handle: handle, &connection, &caller, &context)
        } catch {
            caller.end(handle, with: error, &context)
        }
    }

    private mutating func bind(_ binding: Binding) throws(LibraryError) {
        try connection.bindings.bind(binding) { [subscriptions] in
            subscriptions.held[$0, as: .connection]?.kind == .connection
        }
    }
}
