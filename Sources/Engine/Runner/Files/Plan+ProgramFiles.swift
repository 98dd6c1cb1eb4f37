import SquallCore
import SquallModel

extension Plan {
    /// The files that its commands name, such as a script. What those load in turn is not known.
    package var programFiles: [String] {
        topology.groups.compactMap { $0.program?.sample }.flatMap { program in
            program.command.map { $0.hasPrefix("/") ? $0 : "\(program.folder)/\($0)" }
        }.filter { Disk.status(ofFile: $0) != nil }
    }
}

extension Fingerprint {
    package mutating func add(files paths: [String]) throws(FileError) {
        for path in paths { add(try Disk.fingerprint(ofFile: path).value, 0) }
    }
}
