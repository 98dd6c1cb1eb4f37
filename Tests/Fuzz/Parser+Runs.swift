import Glibc
import SquallCheck
import SquallCodecs
import SquallCore
import SquallKit
import SquallRunner
import TestSupport

/// Parsers with what stands behind them: the machines, the checkers, and TCP's reassembly.
extension Parser {
    /// Between the connections of an input.
    private static let divider: UInt8 = 0xf5

    static let peers: [Parser] = Pairing.all.flatMap { pairing in
        [("server", "hub", pairing.plan(dialling:)), ("client", "app", pairing.plan(answering:))].map {
            side, node, plan in
            Parser("\(pairing.name)-\(side)") {
                let streams = Traffic(try pairing.whole).streams.filter { $0.destination == node }.map(\.bytes)
                let others = Traffic.of(pairing.name).streams.filter { node == "hub" && $0.destination.hasPrefix(node) }
                return [Bytes(Array(streams.map(Array.init).joined(separator: repeatElement(divider, count: 4))))]
                    + others.map(\.bytes).sampled.prefix(20)
            } read: { input in
                let connections = Array(input).split(separator: Array(repeating: divider, count: 4)).prefix(6).map {
                    Bytes(Array($0))
                }
                do {
                    return Traffic(try plan(connections)).streams.contains { $0.source == node }
                } catch {
                    preconditionFailure("the pairing does not load: \(error)")
                }
            }
        }
    }

    static let captures: [Parser] = Pairing.all.compactMap { pairing in
        guard let plan = try? pairing.whole, case let description = plan.topology.groups[0].protocol,
            let captureRequirements = description.captureRequirements
        else { return nil }
        return Parser("\(pairing.name)-capture") {
            var template = Array("/tmp/squall-fuzz-XXXXXX".utf8CString)
            guard let path = mkdtemp(&template).map({ String(cString: $0) }) else {
                throw FileError(cannot: "make", "a folder")
            }
            var options = CaptureOptions.pcap
            options.asPcapng = true
            let files = RunFiles(id: ".", plan, options, isTraced: false)
            defer { for file in files.paths + [".squall-files", ""] { remove(path + "/" + file) } }
            _ = try files.record(plan, in: OutputFolder(path, claiming: files.paths)) { _ in }
            return try files.paths.map { Bytes(try Disk.read(path + "/" + $0)) }
        } read: { input in
            guard let file = tmpfile() else { preconditionFailure("there is no temporary file") }
            defer { fclose(file) }
            _ = input.span.withUnsafeBytes { $0.isEmpty ? 0 : write(fileno(file), $0.baseAddress, $0.count) }
            let outcome = try? CaptureChecker.outcome(
                of: "/proc/self/fd/\(fileno(file))", as: description, captureRequirements, among: plan,
                knowing: .scenario
            ) { _ in }
            return outcome?.capture?.connections ?? 0 > 0
        }
    }
}
