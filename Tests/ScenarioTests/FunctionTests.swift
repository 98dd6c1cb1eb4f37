import Foundation
import SquallCore
import Testing

@testable import SquallScenario

func expand(_ text: String, seed: UInt64 = 0, variable: @escaping (String) -> String = { $0 }) throws -> String {
    try Template.expand(text, in: Scope(variable: variable) { RandomStream(seed: seed).named("draw") })
}

struct FunctionTests {
    static let draws = 2000

    /// Kolmogorov and Smirnov's test at the level of 0.1%, against the closed formula.
    func check(_ call: String, unit: String, atMost law: (Double) -> Double) throws {
        let values = try (0..<Self.draws).map { seed in
            let quantity = try #require(Quantity(try expand("$(\(call))", seed: UInt64(seed))))
            #expect(quantity.unit == unit)
            return quantity.number
        }.sorted()
        let gaps = values.indices.filter { $0 + 1 == values.count || values[$0 + 1] > values[$0] }.map {
            abs(Double($0 + 1) / Double(Self.draws) - law(values[$0]))
        }
        #expect(try #require(gaps.max()) < 1.95 / Double(Self.draws).squareRoot(), "\(call)")
    }

    @Test func drawsFollowTheirLaws() throws {
        func bell(_ z: Double) -> Double { erfc(-z / 2.0.squareRoot()) / 2 }
        try check("uniform(24B, 1KiB)", unit: "B") { ($0 - 24) / 1000 }
        try check("uniform(1, 6)", unit: "") { $0 / 6 }
        try check("exponential(3ms)", unit: "ms") { 1 - exp(-$0 / 3) }
        try check("normal(1s, 800ms)", unit: "s") { bell(($0 - 1) / 0.8) }
        try check("lognormal(300B, 0.8)", unit: "B") { bell(log($0 / 300) / 0.8) }
        try check("min(pareto(200B, 1.5), 1kB)", unit: "B") { $0 == 1000 ? 1 : 1 - pow(200 / $0, 1.5) }
    }

    @Test(arguments: [0, 0.6, 1, 1.1, 3]) func zipfFollowsItsLaw(exponent: Double) throws {
        func mass(upTo rank: Int) -> Double { (0...rank).map { pow(Double($0 + 1), -exponent) }.reduce(0, +) }
        try check("zipf(50, \(exponent))", unit: "") { mass(upTo: Int($0)) / mass(upTo: 49) }
        #expect(try expand("$(zipf(1, \(exponent)))") == "0")
    }

    @Test(arguments: [
        ("zipf(0, 1)", "give a count from 1"), ("zipf(10)", "such as zipf(1000, 1.1)"),
        ("uniform(2s, 1B)", "give the least and the most"), ("uniform(5, 1)", "give the least and the most"),
        ("pareto(1B, 2B)", "a shape above zero"), ("zpif(10, 1)", "did you mean 'zipf'"),
    ]) func aWrongCallSaysWhatToWrite(call: String, advice: String) {
        let error = #expect(throws: ParseError.self) { try expand("$(\(call))") }
        #expect(error?.message.contains(advice) == true, "\(error?.message ?? "")")
    }
}
