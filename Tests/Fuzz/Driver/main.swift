import Glibc
import SquallCore
import SquallKit
import SquallRunner

// With no arguments this lists the targets. `Fuzzer TARGET CORPUS [FLAGS]` adds a target's seeds to the folder and hands
// over to libFuzzer, and `Fuzzer TARGET FILE` repeats a finding.

typealias Callback = @convention(c) (UnsafePointer<UInt8>?, Int) -> Int32
typealias Words = UnsafeMutablePointer<UnsafeMutablePointer<CChar>?>

@_silgen_name("LLVMFuzzerRunDriver")
func drive(_ count: UnsafeMutablePointer<Int32>, _ words: UnsafeMutablePointer<Words>, _ callback: Callback) -> Int32

enum Chosen {
    static let target: Target? = Target.all.first { $0.name == CommandLine.arguments.dropFirst().first }
}

/// libFuzzer's own `main` is linked too, and needs this name.
@_cdecl("LLVMFuzzerTestOneInput")
public func testOneInput(_ start: UnsafePointer<UInt8>?, _ count: Int) -> Int32 {
    Chosen.target?.read(Bytes(Array(UnsafeBufferPointer(start: start, count: count))))
    return 0
}

/// LeakSanitizer cannot follow a pointer that has an enum's tag in its top bits, and so takes some constants for leaks.
@_cdecl("__lsan_default_suppressions")
public func leaksToIgnore() -> UnsafePointer<UInt8> { ("leak:once_slow" as StaticString).utf8Start }

guard let target = Chosen.target, CommandLine.argc > 2 else {
    print(Target.all.map(\.name).joined(separator: "\n"))
    exit(CommandLine.argc == 1 ? 0 : 2)
}
if case let corpus = CommandLine.arguments[2], Disk.isFolder(corpus) {
    for seed in try target.seeds().enumerated() {
        try OutputFolder(corpus, claiming: []).write(seed.element, to: "seed-\(seed.offset)")
    }
}
// The target's name is left out.
var (count, words) = (CommandLine.argc - 1, CommandLine.unsafeArgv + 1)
words[0] = CommandLine.unsafeArgv[0]
exit(drive(&count, &words, testOneInput))
