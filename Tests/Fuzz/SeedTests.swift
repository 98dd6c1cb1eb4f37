import SquallCore
import Testing

/// A parser that refuses all its seeds would be fuzzed no further than its first check.
struct SeedTests {
    static let parsers = Target.all.flatMap(\.parsers)

    @Test(arguments: parsers.map(\.name)) func aParserTakesItsSeeds(name: String) throws {
        let parser = try #require(Self.parsers.first { $0.name == name })
        let seeds = try parser.seeds()
        #expect(seeds.count(where: parser.read) * 4 > seeds.count)
    }

    @Test func everySeedOfTLSIsDecrypted() throws { #expect(try Parser.tls.seeds().allSatisfy(Parser.tls.read)) }
}
