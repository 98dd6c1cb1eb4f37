import SquallCore

/// Reads HTTP/1.1 requests or responses (RFC 9112), with sized, chunked and open-ended bodies.
package struct HTTPDecoder<Message: HTTPMessage>: ByteDecoder {
    private enum State {
        case startLine
        case headers
        case body(length: Int)
        case bodyToEnd
        case chunkSize
        case chunk(length: Int)
        case chunkEnd
        case trailers
    }

    /// Bounds the start line, the headers, a chunk's size line and the trailers, each on its own.
    private static var headLimit: Int { 16 << 10 }

    /// Whether the next message answers HEAD, and so states the length of a body that it lacks.
    package var answersHead: Bool = false
    private let bodyLimit: Int
    private var input: Bytes = Bytes()
    /// Where the line being read starts. Header lines stay in the input until the last one is there.
    private var lineStart: Int = 0
    private var scanned: Int = 0
    private var fields: FieldIndex = FieldIndex()
    private var state: State = .startLine
    private var message: Message?

    @specialized(where Message == HTTPRequest)
    @specialized(where Message == HTTPResponse)
    package init(bodyLimit: ByteCount = .mebibytes(128)) { self.bodyLimit = bodyLimit.bytes }

    @specialized(where Message == HTTPRequest)
    @specialized(where Message == HTTPResponse)
    package mutating func append(_ bytes: Bytes) { input.append(bytes) }

    /// Whether part of a message has come.
    package var isMidMessage: Bool { if case .startLine = state { !input.isEmpty } else { true } }

    /// The same, without the copy that an unspecialised getter makes of a decoder in a class.
    @specialized(where Message == HTTPRequest)
    @specialized(where Message == HTTPResponse)
    package mutating func hasBegun() -> Bool { isMidMessage }

    /// The start line and headers of a message whose body is yet to begin.
    package var waitingHead: Message? {
        switch state {
        case .body, .chunkSize: input.isEmpty && message?.body.isEmpty == true ? message : nil
        default: nil
        }
    }

    /// The start line and headers of the message being read, or of the one at which reading failed.
    package var head: Message? { message }

    /// The same, once all its headers are there.
    package var wholeHead: Message? { if case .headers = state { nil } else { message } }

    /// What has come and is not yet read.
    package var backlog: ByteCount { ByteCount(input.count) }

    /// What came after the last message: after an upgrade, the start of the next protocol.
    @specialized(where Message == HTTPRequest)
    @specialized(where Message == HTTPResponse)
    package mutating func takeRemainder() -> Bytes { input.take(input.count) }

    /// The connection ended, which completes a body of no stated length.
    package mutating func finish() -> Message? {
        guard case .bodyToEnd = state else { return nil }
        return complete(with: takeRemainder())
    }

    @specialized(where Message == HTTPRequest)
    @specialized(where Message == HTTPResponse)
    package mutating func next() throws(HTTPError) -> Message? {
        while true {
            switch state {
            case .body(let length):
                return input.count < length ? nil : complete(with: input.take(length))
            case .bodyToEnd:
                guard input.count <= bodyLimit else { throw .bodyTooLarge }
                return nil
            case .chunk(let length):
                guard input.count >= length else { return nil }
                let chunk = input.take(length)
                message?.body.append(chunk)
                state = .chunkEnd
            case .startLine, .headers, .chunkSize, .chunkEnd, .trailers:
                guard !input.isEmpty else { return nil }
                if case .headers = state { skipPlainFields() }
                guard let line = try nextLine() else { return nil }
                try read(line)
            }
        }
    }

    private mutating func complete(with rest: Bytes) -> Message? {
        state = .startLine
        message?.body.append(rest)
        return message.take()
    }

    /// Passes over whole lines with a name of letters, digits and dashes and a value in ASCII, as nearly all are.
    @inline(__always) private mutating func skipPlainFields() {
        guard scanned == lineStart else { return }
        let input = input
        lineStart = input.span.endOfPlainFields(from: lineStart, upTo: Self.headLimit, &fields)
        scanned = lineStart
    }

    /// The next line without its ending, which may be a bare line feed.
    private mutating func nextLine() throws(HTTPError) -> Bytes? {
        let end = input.span.firstIndex(of: 0x0a, from: scanned)
        guard end ?? input.count <= Self.headLimit else {
            if case .startLine = state { throw .startLineTooLong } else { throw .headTooLarge }
        }
        guard let end else {
            scanned = input.count
            return nil
        }
        scanned = end + 1
        return input.slice(lineStart..<(end > lineStart && input[end - 1] == "\r" ? end - 1 : end))
    }

    private mutating func read(_ line: Bytes) throws(HTTPError) {
        switch state {
        case .startLine where !line.isEmpty:
            message = try Message(startLine: line)
            state = .headers
        case .headers where !line.isEmpty, .trailers where !line.isEmpty:
            guard let (name, value) = line.split(at: ":"), !name.isEmpty, name.allSatisfy(\.isAllowedInToken),
                value.span.isAllowedInField
            else { throw .malformedHeader }
            fields.add(line: lineStart..<scanned, nameLength: name.count)
            lineStart = scanned
            return
        case .headers:
            let headers = HTTPHeaders(checkedLines: input.slice(0..<lineStart), index: fields)
            message?.headers = headers
            state = message?.mayHaveBody == true && !answersHead ? try framing(by: headers) : .body(length: 0)
            if Message.isRequest { try checkHost(headers["host"]) }
        case .chunkSize:
            guard let length = Self.length(line.split(at: ";")?.before ?? line, radix: 16) else {
                throw .malformedChunk
            }
            guard length + (message?.body.count ?? 0) <= bodyLimit else { throw .bodyTooLarge }
            state = length == 0 ? .trailers : .chunk(length: length)
        case .chunkEnd:
            guard line.isEmpty else { throw .malformedChunk }
            state = .chunkSize
        case .trailers:
            state = .body(length: 0)
        case .startLine, .body, .bodyToEnd, .chunk:
            break
        }
        input.skip(scanned)
        (lineStart, scanned, fields) = (0, 0, FieldIndex())
    }

    /// RFC 9112, section 3.2. Two fields come joined, with a space.
    private func checkHost(_ host: Bytes?) throws(HTTPError) {
        guard host.map({ $0.span.firstIndex(of: 0x20) == nil }) ?? (message?.isHTTP10 == true) else {
            throw .malformedHost
        }
    }

    /// RFC 9112, section 6.3. A message that states its length in two ways is refused.
    private func framing(by headers: HTTPHeaders) throws(HTTPError) -> State {
        let stated = headers["content-length"]
        if let encoding = headers["transfer-encoding"] {
            guard stated == nil, message?.isHTTP10 == false else { throw .malformedLength }
            if encoding.span.equalsIgnoringCase("chunked") { return .chunkSize }
            let hasEnd = !Message.isRequest || encoding.items.last?.lowercased == "chunked"
            throw hasEnd ? .unsupportedEncoding : .malformedLength
        }
        guard let stated else { return Message.isRequest ? .body(length: 0) : .bodyToEnd }
        guard let length = stated.unsigned() ?? Self.length(repeatedIn: stated) else { throw .malformedLength }
        guard length <= bodyLimit else { throw .bodyTooLarge }
        return .body(length: length)
    }

    private static func length(repeatedIn list: Bytes) -> Int? {
        let lengths = list.items.map { length($0, radix: 10) }
        return lengths.allSatisfy { $0 == lengths[0] } ? lengths[0] : nil
    }

    /// After any number of zeros.
    private static func length(_ text: Bytes, radix: Int) -> Int? {
        var digits = text.trimmed
        while digits.count > 1, digits[0] == "0" { digits.skip(1) }
        return digits.unsigned(radix: radix)
    }
}

extension HTTPDecoder<HTTPResponse> {
    /// Passes over interim answers, which any server may send unasked.
    package mutating func nextFinal() throws(HTTPError) -> HTTPResponse? {
        while let response = try next() { if !response.isInterim { return response } }
        return nil
    }
}
