import Foundation
import TestSupport

// soak COUNT [FIRST [PROTOCOL...]]: tries so many random scenarios of each protocol, and keeps the files of those that fail.
let words = CommandLine.arguments.dropFirst()
guard let count = words.first.flatMap(UInt64.init), let first = UInt64(words.dropFirst().first ?? "0") else {
    print("usage: soak COUNT [FIRST [PROTOCOL...]]")
    exit(2)
}
let scratch = FileManager.default.temporaryDirectory.appending(path: "squall-soak-\(getpid())")
var failures = 0
for name in words.count > 2 ? Array(words.dropFirst(2)) : RandomScenario.protocols {
    let before = failures
    for seed in first..<first + count {
        // Written first, so that it is still there after a crash or a hang.
        let file = "soak-\(name)-\(seed).yaml"
        try RandomScenario(name, seed: seed).text.write(toFile: file, atomically: false, encoding: .utf8)
        var problems = try RandomScenario.problems(name, seed: seed, scratch: scratch.path)
        if RandomScenario.publishingProtocols.contains(name) {
            problems += try RandomScenario.differencesOfEqualData(name, seed: seed)
        }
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
