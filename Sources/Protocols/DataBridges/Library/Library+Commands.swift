import SquallCore

/// The libraries' methods. Where one would throw, the application gets an `error` event.
extension Library {
    enum Command {
        case connect, disconnect, ping, resetQueue
        case hold(Subscription.Kind, Bytes)
        case release(Subscription.Kind, Bytes)
        case authorize(name: Bytes, session: Bytes?, LibraryOptions.TokenSource, token: Bytes?)
        case publish(Envelope)
        case call(Envelope, ttl: Interval)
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
            case .ping: try ping(&context)
            case .resetQueue: try resetQueue(&context)
            case .hold(let kind, let name): try hold(kind, name, &context)
            case .release(let kind, let name): try release(kind, name, &context)
            case .authorize(let name, let session, let source, let token):
                authorize(name, session: session, with: source, token: token, &context)
            case .publish(let message): try publish(message, &context)
            case .call(let envelope, let ttl): call(envelope, ttl: ttl, &context)
            case .registerFunction(let name, let function): try register(function, as: name)
            case .unregisterFunction(let name): callee.functions[name] = nil
            case .lookUp(let question, let channel, let server):
                lookUp(question, channel: channel, server: server, &context)
            case .bind(let binding): try bind(binding, &context)
            case .unbind(let filter): bindings.unbind(where: filter.admits)
            case .several(let commands) where commands.isEmpty:
                throw LibraryError(.invalidTarget, in: .connect, "'to' came to nobody but the sender")
            case .several(let commands): for command in commands { perform(command, &context) }
            case .refused(let error): throw error
            }
        } catch {
            context.emit(error.event(about: context.symbol(command.subject), &context))
        }
    }
}
