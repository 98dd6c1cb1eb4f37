import SquallCore

/// What one run of the fuzzer is aimed at. An input's first byte chooses among its parsers.
struct Target: Sendable {
    static let all: [Target] =
        [Target(name: "scenario", parsers: [.scenario, .values])]
        + (Parser.codecs + [.traces]).map { Target(name: $0.name, parsers: [$0]) }
        + Parser.messages.map { own in
            Target(name: own.name, parsers: [own] + Parser.peers.filter { $0.name.hasPrefix(own.name) })
        } + [Target(name: "reassembly", parsers: Parser.captures), Target(name: "tls", parsers: [.tls, .keyLog])]

    let name: String
    let parsers: [Parser]

    func seeds() throws -> [Bytes] {
        try parsers.enumerated().flatMap { number, parser in try parser.seeds().map { Bytes([UInt8(number)] + $0) } }
    }

    func read(_ input: Bytes) {
        guard let number = input.first else { return }
        _ = parsers[Int(number) % parsers.count].read(input.slice(1..<input.count))
    }
}
