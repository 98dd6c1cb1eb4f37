import SquallCodecs
import SquallCore
import SquallWeb

/// The connections that carry calls and logs, each one request at a time.
struct ConnectionPool<Purpose> {
    struct Job {
        let path: Bytes
        let form: Form
        let purpose: Purpose
        /// Jobs wait in order, and none has a later one than those behind it.
        let deadline: Instant
    }

    typealias Ending = (purpose: Purpose, result: Result<HTTPResponse, CallError>)

    private struct Line {
        var client: HTTPClient<Void>
        var job: Job?
        var session: Bytes?
    }

    private static var width: Int { 6 }

    private(set) var jar: CookieJar = CookieJar()
    /// Set when a login has come or gone, for the owner to clear.
    var hasNewUser: Bool = false
    private let options: ClientOptions
    private var lines: [Line] = []
    private var queue: Fifo<Job> = Fifo()
    private var endings: Fifo<Ending> = Fifo()
    /// Until then requests travel alone, so that the server makes one session.
    private var hasHeard: Bool

    init(_ options: ClientOptions) { (self.options, hasHeard) = (options, options.defects.contains(.eagerRequests)) }

    mutating func post(_ form: Form, to path: Bytes, for purpose: Purpose, _ context: borrowing Context) {
        let timeout = options.defects.contains(.ignoreTimeout) ? .longest : options.timeout
        queue.append(Job(path: path, form: form, purpose: purpose, deadline: context.now + timeout))
    }

    mutating func handle(_ input: Input, _ context: inout Context) {
        for index in lines.indices where input.stream == nil || input.stream == lines[index].client.pipeline.stream {
            if case .reachability(false) = input {
                lines[index].client.cancel(&context)
                if let job = lines[index].job.take() { endings.append((job.purpose, .failure(.offline))) }
            }
            guard let result = lines[index].client.handle(input, &context).first?.result,
                let job = lines[index].job.take()
            else { continue }
            if case .success(let response) = result {
                context.didReceive(job.route.summary(Bytes(decimal: response.status)))
                hasHeard = true
                if jar.take(response, to: job.form, sentIn: lines[index].session) { hasNewUser = true }
            }
            endings.append((job.purpose, result.mapError(CallError.init)))
        }
    }

    var busyCount: Int { lines.count { $0.job != nil } }
    /// That of the first job that waits for a connection.
    var nextDeadline: Instant { queue.first?.deadline ?? .never }

    /// Sends what can be sent, and returns a job that has ended. Replications have so many requests under way.
    mutating func next(isOnline: Bool, beside others: Int, _ context: inout Context) -> Ending? {
        while endings.isEmpty, let job = queue.first {
            let idle = lines.firstIndex { $0.job == nil }
            let width = options.connectionLimit.map { $0 - others } ?? Self.width
            // Without a limit, a job's wait ends with the job ahead of it.
            let isLate = options.connectionLimit != nil && job.deadline <= context.now
            guard busyCount < min(width, hasHeard ? .max : 1) || isLate else { break }
            _ = queue.popFirst()
            do throws(CallError) {
                guard isOnline else { throw .offline }
                guard job.deadline > context.now else {
                    throw CallError(CloseReason.timedOut.rawValue, "no connection came free in time")
                }
                if idle == nil { lines.append(Line(client: try HTTPClient(options))) }
                send(job, on: idle ?? lines.count - 1, &context)
            } catch {
                endings.append((job.purpose, .failure(error)))
            }
        }
        return endings.popFirst()
    }

    private mutating func send(_ job: Job, on index: Int, _ context: inout Context) {
        var headers = jar.headers(host: context.host(of: lines[index].client.pipeline.server))
        headers.add("Content-Type", "application/x-www-form-urlencoded")
        (lines[index].job, lines[index].session) = (job, jar.sessionID)
        lines[index].client.pipeline.timeout = job.deadline - context.now
        let request = HTTPRequest("POST", job.path, headers: headers, body: job.form.encoded())
        lines[index].client.send(request, for: (), summary: job.route.summary("POST"), &context)
    }
}

extension ConnectionPool.Job {
    fileprivate var route: Route { Route(path: path) }
}

extension HTTPClient {
    init(_ options: ClientOptions) throws(CallError) {
        self.init(server: try options.address(), timeout: options.timeout, keepAlive: .seconds(30), isMetered: false)
        pipeline.connectTimeout = options.connectTimeout
    }
}

extension CallError {
    static let offline: CallError = CallError("offline", "the device has no network")

    init(_ failure: HTTPFailure) { self.init(failure.code, "the server did not answer") }

    /// For a status that is not 2xx.
    init(_ response: HTTPResponse) {
        let body = response.body.trimmed
        let words: Bytes = body.isEmpty ? "" : ": \(Bytes(body.slice(0..<min(body.count, 500)).text))"
        self.init(String(response.status), "the server answered \(response.status)\(words)")
    }
}
