import Foundation
import TestSupport

// soak KIND COUNT [FIRST [PROTOCOL...]]: tries so many random scenarios of each protocol, and keeps the files of those
// that fail.
enum Kind: String {
    /// No rule breaks, no recorder changes the run, and equal data changes no figure.
    case runs
    /// `check` finds nothing in the capture.
    case captures
    /// Each scenario has the next defect, and `check` finds in the capture what the run finds.
    case defects

    var protocols: [String] { self == .runs ? RandomScenario.protocols : RandomScenario.capturedProtocols }

    func scenario(_ name: String, seed: UInt64) throws -> RandomScenario {
        let defects = RandomScenario.defects(of: name)
        return switch self {
        case .runs: try RandomScenario(name, seed: seed)
        case .captures: try .forCapture(name, seed: seed)
        case .defects: try .forCapture(name, seed: seed, defect: defects[Int(seed) % defects.count])
        }
    }

    func problems(of scenario: RandomScenario, _ name: String, seed: UInt64, scratch: String) throws -> [String] {
        guard self == .runs else {
            let (broken, differences) = try scenario.compareWithCapture(scratch: scratch)
            return differences + (self == .captures ? broken : [])
        }
        let matchesData = RandomScenario.publishingProtocols.contains(name)
        return try RandomScenario.problems(name, seed: seed, scratch: scratch)
            + (matchesData ? RandomScenario.differencesOfEqualData(name, seed: seed) : [])
    }
}

let words = Array(CommandLine.arguments.dropFirst())
guard words.count >= 2, let kind = Kind(rawValue: words[0]), let count = UInt64(words[1]),
    let first = UInt64(words.dropFirst(2).first ?? "0")
else {
    print("usage: soak runs|captures|defects COUNT [FIRST [PROTOCOL...]]")
    exit(2)
}
let scratch = FileManager.default.temporaryDirectory.appending(path: "squall-soak-\(getpid())")
var failures = 0
for name in words.count > 3 ? Array(words.dropFirst(3)) : kind.protocols {
    let before = failures
    for seed in first..<first + count {
        // Written first, so that it is still there after a crash or a hang.
        let (file, scenario) = ("\(kind)-\(name)-\(seed).yaml", try kind.scenario(name, seed: seed))
        try scenario.text.write(toFile: file, atomically: false, encoding: .utf8)
        let problems = try kind.problems(of: scenario, name, seed: seed, scratch: scratch.path)
        try FileManager.default.removeItem(at: scratch)
        guard let problem = problems.first else {
            try FileManager.default.removeItem(atPath: file)
            continue
        }
        failures += 1
        print("\(file): \(problem)")
        fflush(nil)
    }
    print("\(name): \(Int(count) - (failures - before)) of \(count) scenarios hold")
    fflush(nil)
}
exit(failures == 0 ? 0 : 1)
