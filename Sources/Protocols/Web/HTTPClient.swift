import SquallCodecs
import SquallCore

/// An ``HTTPPipeline`` that hands each result back with the token that its request was sent for.
///
/// It is inlinable, since code that is generic across modules looks its types up on every call.
@usableFromInline package struct HTTPClient<Token> {
    @usableFromInline package var pipeline: HTTPPipeline
    @usableFromInline var tokens: Fifo<Token> = Fifo()

    /// The connection is closed after being idle for `keepAlive`. The `calls` metrics count only metered requests.
    package init(server: Endpoint, timeout: Interval, keepAlive: Interval, isMetered: Bool = true) {
        pipeline = HTTPPipeline(server: server, timeout: timeout, keepAlive: keepAlive, isMetered: isMetered)
    }

    @inlinable package mutating func send(
        _ request: HTTPRequest, for token: Token, summary: @autoclosure () -> MessageSummary, _ context: inout Context
    ) {
        tokens.append(token)
        pipeline.send(request, summary: summary(), &context)
    }

    /// Takes any input, and returns the requests that it ended.
    @inlinable package mutating func handle(_ input: Input, _ context: inout Context) -> [(
        token: Token, result: HTTPResult
    )] {
        pipeline.handle(input, &context).map { (tokens.removeFirst(), $0) }
    }

    /// Ends the connection in good order, once nothing more is to be asked.
    @inlinable package mutating func close(_ context: inout Context) {
        pipeline.close(&context)
        tokens = Fifo()
    }

    /// Gives up on every open request.
    @inlinable package mutating func cancel(_ context: inout Context) {
        pipeline.cancel(&context)
        tokens = Fifo()
    }
}
