import SquallCodecs
import SquallCore
import SquallWeb

/// One direction of one database. It sends one request at a time, so that a checkpoint can never overtake a transfer.
///
/// An attempt greets the database, recalls the checkpoint, and then moves batches. Any failure ends the attempt.
struct Replicator {
    /// A request, named for what its answer is good for.
    enum RequestPurpose {
        case greet, recall
        case list(waits: Bool)
        case fetch([WantedRevisions])
        case fetchWhole(WantedRevisions, usesStubs: Bool)
        case offer([(id: Bytes, leaves: [Leaf])])
        case write([Bytes])
        case save(JSON)
    }

    /// All that its owner keeps track of.
    struct Condition: Equatable {
        var retryAt: Instant = .never
        var stream: StreamID?
        var isBusy: Bool = false
        /// Whether the server has answered since the last failure.
        var isInTouch: Bool = false
        /// Whether its last attempt failed, as opposed to its first being under way.
        var isOutOfTouch: Bool = false
        /// Whether its attempt has once got through all that was waiting. Under steady writes it may never be idle.
        var hasCaughtUp: Bool = false
        /// Whether it has a verdict, or is over.
        var hasNews: Bool = false
    }

    private static var longestWait: Interval { .seconds(60) }
    private static let acceptsJSON: HTTPHeaders = HTTPHeaders(["Accept": "application/json"])
    private static let acceptsParts: HTTPHeaders = HTTPHeaders(["Accept": "multipart/mixed"])

    let name: Bytes
    let direction: Direction
    let isContinuous: Bool
    let tag: Bytes
    let options: ClientOptions
    /// That it has caught up or has failed, for the owner to take.
    var verdict: Result<Void, CallError>?

    var progress: Progress = Progress()
    /// The rest of the batch, last first.
    var purposes: [RequestPurpose] = []
    /// The source's sequence at the end of the batch.
    var cursor: JSON = JSON(0)
    /// Whether that batch was the last for now.
    var isCaughtUp: Bool = false
    /// The first revision that the server would not take. No checkpoint passes it, so that it is offered again.
    var refusal: CallError?
    var usesStubs: Bool = true

    private let path: Bytes
    private var retryAt: Instant = .start
    private var isInTouch: Bool = false
    private var hasCaughtUp: Bool = false
    private var line: HTTPClient<RequestPurpose>
    private var headers: HTTPHeaders = HTTPHeaders()
    private var proof: Bytes?
    private var checkpoint: Checkpoint?
    private var reported: Progress?
    private var failures: Int = 0
    private var lastComplaint: String?

    init(_ name: Bytes, _ direction: Direction, isContinuous: Bool, tag: Bytes, _ options: ClientOptions)
        throws(CallError)
    {
        (self.name, self.direction, self.isContinuous, self.tag, self.options) = (
            name, direction, isContinuous, tag, options
        )
        (path, line) = (try options.path(of: name), try HTTPClient(options))
        line.pipeline.timesSilence = true
    }

    var isOver: Bool { progress.status == .stopped }
    private var isIdle: Bool { progress.status == .idle }

    var condition: Condition {
        Condition(
            retryAt: retryAt, stream: line.pipeline.stream, isBusy: !line.pipeline.isIdle, isInTouch: isInTouch,
            isOutOfTouch: !isInTouch && failures > 0, hasCaughtUp: hasCaughtUp, hasNews: verdict != nil || isOver)
    }

    mutating func handle(_ input: Input, _ database: inout Database, _ jar: CookieJar, _ context: inout Context) {
        if case .reachability(let isUp) = input, !isOver {
            if isUp, retryAt != .never { retryAt = context.now }
            if !isUp, retryAt == .never { fail(with: .offline, isPassing: true, &context) }
        }
        guard let (purpose, result) = line.handle(input, &context).first else {
            // A long poll for the wrong user might never end.
            if isIdle, let head = line.pipeline.head, head.sessionProof != proof {
                fail(with: .sessionChanged, isPassing: true, &context)
            }
            return
        }
        switch result {
        case .failure(let failure): fail(with: CallError(failure), isPassing: true, &context)
        case .success(let response):
            context.didReceive(MessageSummary(purpose.kind, channel: name, name: Bytes(decimal: response.status)))
            take(response, to: purpose, &database, jar, &context)
        }
    }

    /// Works out its next request, unless it waits for an answer. Returns whether it has one to send.
    mutating func advance(_ database: Database, _ jar: CookieJar, isOnline: Bool, _ context: inout Context) -> Bool {
        if retryAt <= context.now { begin(jar, isOnline: isOnline, &context) }
        guard retryAt == .never, !isOver, line.pipeline.isIdle else { return false }
        if purposes.isEmpty { plan(database, &context) }
        report(&context)
        return !purposes.isEmpty
    }

    /// It may have failed while it waited for its turn.
    mutating func takeTurn(_ database: inout Database, _ context: inout Context) {
        if retryAt == .never, !isOver, let purpose = purposes.popLast() { send(purpose, &database, &context) }
    }

    /// The session has another user, or none.
    mutating func startOver(_ context: inout Context) {
        guard isContinuous else { return }
        line.cancel(&context)
        retryAt = context.now
    }

    mutating func stop(_ context: inout Context) {
        if line.pipeline.isIdle { line.close(&context) } else { line.cancel(&context) }
        (progress.status, retryAt, purposes) = (.stopped, .never, [])
        report(&context)
    }

    /// Puts the transfers of a batch before its checkpoint.
    mutating func schedule(_ transfers: [RequestPurpose], until sequence: JSON) {
        (cursor, progress.status) = (sequence, .active)
        purposes =
            options.defects.contains(.earlyCheckpoint) && direction == .pull
            ? transfers + [.save(sequence)] : [.save(sequence)] + transfers
    }

    // MARK: An attempt

    private mutating func begin(_ jar: CookieJar, isOnline: Bool, _ context: inout Context) {
        (retryAt, purposes, isCaughtUp, refusal) = (.never, [.greet], false, nil)
        hasCaughtUp = false
        (progress.status, progress.total) = (.active, progress.current)
        if reported == nil { report(&context) }
        guard isOnline else { return fail(with: .offline, isPassing: true, &context) }
        if isContinuous { context.note(.connectAttempted) }
        headers = jar.headers(host: context.host(of: line.pipeline.server))
        if let authorization = options.authorization { headers.add("Authorization", authorization) }
    }

    /// The batch is through.
    private mutating func plan(_ database: Database, _ context: inout Context) {
        if isCaughtUp { hasCaughtUp = true }
        if direction == .push { planPush(from: database) }
        if direction == .pull, !isCaughtUp { purposes = [.list(waits: false)] }
        guard purposes.isEmpty, !isIdle || direction == .pull else { return }
        (failures, lastComplaint) = (0, nil)
        hasCaughtUp = true
        if progress.phase == .running || refusal != nil { verdict = refusal.map(Result.failure) ?? .success(()) }
        guard isContinuous else {
            if refusal == nil { progress.phase = .done }
            return stop(&context)
        }
        (progress.status, progress.phase) = (.idle, .live)
        if direction == .pull { purposes = [.list(waits: true)] }
    }

    private mutating func take(
        _ response: HTTPResponse, to purpose: RequestPurpose, _ database: inout Database, _ jar: CookieJar,
        _ context: inout Context
    ) {
        if case .greet = purpose { proof = response.sessionProof }
        guard response.sessionProof == proof else {
            return fail(with: .sessionChanged, isPassing: true, &context)
        }
        do throws(CouchError) {
            switch (purpose, response.status) {
            case (.greet, 200):
                let user = options.defects.contains(.sharedCheckpoint) ? nil : jar.user(provenBy: proof)
                checkpoint = Checkpoint(direction, of: "\(name)\(options.suffix)", device: context.deviceID, user: user)
                (purposes, isInTouch) = ([.recall], true)
            case (.recall, 200), (.recall, 404):
                checkpoint?.resume(from: response.isSuccess ? try JSON(checking: response.body) : nil, database)
                cursor = checkpoint?.sequence ?? cursor
            case (.save, 200..<300):
                checkpoint?.confirm(revision: try JSON(checking: response.body)["rev"])
                failures = 0
            case (.list, 200): try take(ChangesReply(parsing: response.body), database)
            case (.fetch(let wanted), 200): try take(batch: response.body, of: wanted, &database)
            case (.fetch(let wanted), 400), (.fetch(let wanted), 404), (.fetch(let wanted), 405): fetchOneByOne(wanted)
            case (.fetchWhole(let wanted, let usesStubs), 200):
                try take(whole: response, of: wanted, usesStubs, &database)
            // It has become another user's since it was listed.
            case (.fetchWhole(let wanted, _), 403): progress.current += wanted.revisions.count
            case (.offer(let offer), 200): planWrites(of: offer, try MissingRevisions.all(in: response.body))
            case (.write(let documents), 200..<300): try take(results: response.body, of: documents.count)
            case (.write, 412) where usesStubs && !options.defects.contains(.loseRevpos):
                usesStubs = false
                fail(with: CallError(response), isPassing: true, &context)
            case (.greet, 403) where response.body.isEmpty:
                let reason: Bytes = proof == nil ? "needs a login, or does not exist" : "does not exist"
                fail(with: CallError("403", "the server's database '\(name)' \(reason)"), isPassing: false, &context)
            case (_, let status):
                fail(with: CallError(response), isPassing: status >= 500 || status == 408 || status == 429, &context)
            }
        } catch {
            let message: Bytes = "the answer to \(purpose.kind.rawValue) is malformed: \(error.reason)"
            fail(with: CallError("malformed", message), isPassing: false, &context)
        }
    }

    /// A continuous replication outlasts any failure, but tells only of one that will not pass by itself.
    private mutating func fail(with error: CallError, isPassing: Bool, _ context: inout Context) {
        line.cancel(&context)
        (failures, isInTouch, purposes) = (failures + 1, false, [])
        guard !options.defects.contains(.noRetry), isContinuous || isPassing && failures <= options.retries else {
            if options.defects.contains(.hideFailure) { progress.phase = .done }
            verdict = progress.phase == .done ? .success(()) : .failure(error)
            return stop(&context)
        }
        if !isPassing, lastComplaint != error.code { (verdict, lastComplaint) = (.failure(error), error.code) }
        retryAt = context.now + min(.seconds(1 << min(failures - 1, 10)), Self.longestWait)
        progress.status = .offline
        report(&context)
    }

    private mutating func report(_ context: inout Context) {
        if progress != reported { progress.emit(direction, of: name, tag: tag, &context) }
        reported = progress
    }

    private mutating func send(_ purpose: RequestPurpose, _ database: inout Database, _ context: inout Context) {
        let (method, target, body): (Bytes, Bytes, Bytes?) =
            switch purpose {
            case .greet: ("GET", "", nil)
            case .recall: ("GET", checkpoint?.id ?? "", nil)
            case .save(let sequence):
                ("PUT", checkpoint?.id ?? "", checkpoint?.propose(sequence, in: &database, &context.random).encoded())
            case .list(let waits): ("GET", listTarget(waits: waits), nil)
            case .fetch(let wanted):
                ("POST", "_bulk_get?revs=true&latest=true&attachments=false", WantedRevisions.request(for: wanted))
            case .fetchWhole(let wanted, let usesStubs):
                ("GET", wanted.target(known: usesStubs ? database[wanted.id].leaves : []), nil)
            case .offer(let offer): ("POST", "_revs_diff", Self.request(for: offer))
            case .write(let documents): ("POST", "_bulk_docs", "{\"new_edits\":false,\"docs\":\(documents.jsonArray)}")
            }
        let accepted = purpose.kind == .document ? Self.acceptsParts : Self.acceptsJSON
        let request = HTTPRequest(
            method, "\(path)\(target)",
            headers: HTTPHeaders([:], followedBy: headers, accepted, body == nil ? HTTPHeaders() : .json),
            body: body ?? Bytes())
        line.pipeline.timeout = options.silence
        if case .list(waits: true) = purpose { line.pipeline.timeout += options.heartbeat }
        line.send(request, for: purpose, summary: MessageSummary(purpose.kind, channel: name, name: method), &context)
    }
}

extension Replicator.RequestPurpose {
    fileprivate var kind: Route.Kind {
        switch self {
        case .greet: .database
        case .recall, .save: .checkpoint
        case .list: .changes
        case .fetch: .bulkGet
        case .fetchWhole: .document
        case .offer: .revsDiff
        case .write: .bulkDocs
        }
    }
}

extension CallError {
    fileprivate static let sessionChanged: CallError = CallError("session_changed", "the session's user changed")
}
