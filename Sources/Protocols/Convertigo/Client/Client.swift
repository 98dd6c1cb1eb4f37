import SquallCodecs
import SquallCore
import SquallWeb

/// The SDK as a machine. Each turn ends by working off all that it has set in motion, so nothing here recurses.
struct Client: Machine, ValueMachine {
    enum Timer: UInt8, TimerName {
        case retry
        /// A call has waited too long for a connection.
        case queue
    }

    struct Disk {
        var databases: OrderedTable<Bytes, LocalDatabase> = OrderedTable()
        var databasesMade: Int = 0
        var cache: Cache = Cache()
        var login: Login = Login()
    }

    enum Purpose {
        case call(RemoteCall)
        case log
    }

    let options: ClientOptions
    var durable: Disk = Disk()
    var pool: ConnectionPool<Purpose>
    var logger: Logger
    var watchers: Watchers = Watchers()
    var replications: Replications = Replications()
    /// Calls that are yet to be made in this turn.
    var pendingCalls: Fifo<Call> = Fifo()
    var callCount: UInt32 = 0
    var loginRepeat: Login.Repeat = .needless
    var isOnline: Bool = true

    init(_ options: ClientOptions) {
        (self.options, pool, logger) = (options, ConnectionPool(options), Logger(options))
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        if case .started = input { start(&context) }
        if case .reachability(let isUp) = input { isOnline = isUp }
        pool.handle(input, &context)
        if let index = replications.handle(input, in: &durable.databases, pool.jar, &context) {
            reportWrites(of: index, &context)
        }
        settle(&context)
    }

    mutating func timerFired(_ timer: Timer, _ context: inout Context) { settle(&context) }

    mutating func perform(_ command: Command, _ context: inout Context) {
        do throws(CallError) {
            switch command {
            case .call(let call) where context.isRepeating:
                if let call = call.repeated(callsServer: !durable.login.isKnown) { pendingCalls.append(call) }
                if loginRepeat == .needless, pool.jar.sessionID == nil { loginRepeat = .due }
            case .call(let call): pendingCalls.append(call)
            case .log(let level, let message): logger.log(level, message, &context)
            case .cancelLive(let id): watchers.cancel(live: id)
            case .listen(let database, let id, let isOn):
                watchers.set(listener: id, of: try options.database(database), isOn: isOn)
            case .getSettings: context.emit(Event(ClientEvent.reply.kind, data: options.json.encoded()))
            }
        } catch {
            context.emit(error)
        }
        settle(&context)
    }

    private mutating func start(_ context: inout Context) {
        logger.start(context)
        do { _ = try options.endpoint() } catch { context.emit(error) }
        for (index, name) in durable.databases.keys.enumerated() {
            durable.databases.values[index].database.reopen()
            durable.databases.values[index].database.announce(
                as: name, number: durable.databases.values[index].number, &context)
        }
    }

    private mutating func settle(_ context: inout Context) {
        while true {
            if let call = pendingCalls.popFirst() {
                make(call, &context)
                continue
            }
            if let (form, path) = logger.nextBatch(context) { pool.post(form, to: path, for: .log, context) }
            switch pool.next(isOnline: isOnline, beside: replications.busyCount, &context)
            {
            case (.call(let call), let result)?: end(call, with: result, &context)
            case (.log, let result)?: logger.take(result, &context)
            case nil:
                guard !advanceReplications(&context) else { break }
                if options.connectionLimit != nil { context.setTimer(Timer.queue, at: pool.nextDeadline) }
                return replications.rest(options, &context)
            }
        }
    }
}
