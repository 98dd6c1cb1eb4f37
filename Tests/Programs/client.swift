// A client that reconnects by itself. The tests also build it with a mistake in that.

import Glibc

func send(_ text: String, on socket: Int32) {
    let mask = (0..<4).map { _ in UInt8.random(in: 0...255) }
    let frame = [0x81, 0x80 | UInt8(text.utf8.count)] + mask + text.utf8.enumerated().map { $1 ^ mask[$0 % 4] }
    Glibc.send(socket, frame, frame.count, Int32(MSG_NOSIGNAL))
}

/// Nil after five seconds of silence, or when the connection has ended.
func receive(_ count: Int, on socket: Int32) -> [UInt8]? {
    var bytes = [UInt8](repeating: 0, count: count)
    return recv(socket, &bytes, count, Int32(MSG_WAITALL)) == count ? bytes : nil
}

func open(_ socket: Int32) -> Bool {
    var (patience, hub, reply) = (timeval(tv_sec: 5, tv_usec: 0), UnsafeMutablePointer<addrinfo>?.none, [UInt8]())
    for option in [SO_RCVTIMEO, SO_SNDTIMEO] { setsockopt(socket, SOL_SOCKET, option, &patience, 16) }
    guard getaddrinfo("hub", "80", nil, &hub) == 0, connect(socket, hub?.pointee.ai_addr, 16) == 0 else { return false }
    let request =
        "GET /app/app-key?protocol=7 HTTP/1.1\r\nHost: hub\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        + "Sec-WebSocket-Key: \(Int.random(in: 100_000..<999_999))AAAAAAAAAAAAAAAA==\r\nSec-WebSocket-Version: 13\r\n\r\n"
    Glibc.send(socket, request, request.utf8.count, Int32(MSG_NOSIGNAL))
    while reply.suffix(4) != [13, 10, 13, 10], let byte = receive(1, on: socket) { reply += byte }
    return reply.suffix(4) == [13, 10, 13, 10]
}

var isSubscribed = false
var failures = 0
while true {
    let socket = socket(AF_INET, Int32(SOCK_STREAM.rawValue), 0)
    let isOpen = open(socket)
    failures = isOpen ? 0 : failures + 1
    while isOpen, let head = receive(2, on: socket), let payload = receive(Int(head[1]), on: socket) {
        let text = String(decoding: payload, as: UTF8.self)
        if !isSubscribed { send(#"{"event":"pusher:subscribe","data":{"channel":"news"}}"#, on: socket) }
        isSubscribed = true
        guard let story = text.firstMatch(of: #/"data":"(story \d+)"/#)?.1 else { continue }
        print(#"{"got": "\#(story)", "at": \#(time(nil)), "luck": \#(Int.random(in: 0..<1000))}"#)
    }
    close(socket)
    print(#"{"lost": \#(errno)}"#)
    isSubscribed = false
    try await Task.sleep(for: .milliseconds(Int.random(in: 500...1000) * min(failures + 1, 3)))
}
