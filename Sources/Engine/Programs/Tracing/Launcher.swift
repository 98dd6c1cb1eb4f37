import CTracing
import Glibc
import SquallCore
import SquallModel

/// Why a program cannot be started.
package struct LaunchFailure: Error, CustomStringConvertible {
    package let description: String

    /// Adds what `errno` says.
    static func system(_ what: String, _ number: Int32 = errno) -> LaunchFailure {
        LaunchFailure(description: "\(what): \(String(cString: strerror(number)))")
    }

    static func cannotTrace(_ cause: String) -> LaunchFailure {
        LaunchFailure(description: "\(cause); 'squall serve' lets a program take part in real time")
    }
}

/// Starts a program, and leaves it stopped right after its exec.
struct Launcher {
    /// A node's processes as they start.
    struct Launch {
        /// It holds the shared page, and adopts orphans. In a namespace it is process 1.
        let keeper: Tracee
        let program: Tracee
        let isIsolated: Bool
    }

    /// In a node's namespace: the id of Squall's user and group, and the one that Linux shows for all others.
    static var ownID: UInt32 { 1000 }
    static var unmappedID: UInt32 { 65_534 }

    let program: Program
    let files: NodeFolder
    let page: SharedPage
    let streams: (input: Descriptor, output: Descriptor, errors: Descriptor)
    let watchdog: Watchdog

    /// In namespaces of its own, or without any where the system forbids them.
    func launch() throws(LaunchFailure) -> Launch {
        guard squall_can_trace else { throw .cannotTrace("programs run in virtual time only on x86-64") }
        guard let filter = CallFilter.program else { throw .cannotTrace("libseccomp cannot make a filter") }
        let path = try program.executable()
        squall_lock_descriptors(true)
        defer { squall_unlock_descriptors() }
        for isIsolated in [true, false] {
            if let launch = try launch(path, under: filter, isIsolated: isIsolated) { return launch }
        }
        throw .system("cannot start a process")
    }

    /// Nil if it cannot be done in this way.
    private func launch(_ path: String, under filter: Bytes, isIsolated: Bool) throws(LaunchFailure) -> Launch? {
        guard let gate = Descriptor.pipe() else { throw .system("cannot make a pipe") }
        page.fields.pointee.failed_step = 0
        let id = clone(path, under: filter, gate: gate.reading, isIsolated: isIsolated)
        guard id > 0 else { return nil }
        let keeper = Tracee(id: id, watchdog: watchdog)
        func abandon(_ others: Tracee...) {
            for tracee in others + [keeper] {
                kill(tracee.id, SIGKILL)
                tracee.reap()
            }
        }
        if let call = refusedCall(on: keeper) {
            let failure = LaunchFailure.system("this system forbids \(call), which running a program needs")
            abandon()
            throw .cannotTrace(failure.description)
        }
        gate.writing.write("!")

        guard case .cloned(let child, _) = keeper.awaitLaunchStep(from: keeper.wait()) else {
            abandon()
            return try failure(of: path)
        }
        let program = Tracee(id: child, watchdog: watchdog)
        keeper.release()
        guard program.awaitLaunchStep(from: program.wait()) == .execed else {
            abandon(program)
            return try failure(of: path)
        }
        return Launch(keeper: keeper, program: program, isIsolated: isIsolated)
    }

    private func refusedCall(on keeper: Tracee) -> String? {
        guard keeper.seize() else { return "ptrace" }
        guard let process = Descriptor(squall_open_process(keeper.id)) else { return "pidfd_open" }
        // It has no descriptor -1, which is what a call that works finds.
        return squall_borrow_descriptor(process.number, -1) < 0 && errno != EBADF ? "pidfd_getfd" : nil
    }

    private func failure(of path: String) throws(LaunchFailure) -> Launch? {
        let number = page.fields.pointee.failure
        switch squall_step(UInt32(page.fields.pointee.failed_step)) {
        case squall_step_isolate: return nil
        case squall_step_folder: throw .system("cannot enter '\(program.folder)'", number)
        case squall_step_filter:
            throw .cannotTrace(LaunchFailure.system("this needs Linux 5.9 or later, with seccomp", number).description)
        case squall_step_exec where number == ENOENT:
            throw LaunchFailure(
                description: "'\(path)' names an interpreter that does not exist, or its #! line ends in CRLF")
        case squall_step_exec where number == ENOEXEC:
            throw LaunchFailure(
                description: "'\(path)' is no program, and does not start with #! (or has a BOM before that)")
        default: throw .system("cannot run '\(path)'", number)
        }
    }

    private func clone(_ path: String, under filter: Bytes, gate: Descriptor, isIsolated: Bool) -> pid_t {
        var copies: [UnsafeMutablePointer<CChar>?] = []
        defer { for copy in copies { free(copy) } }
        func keep(_ text: String) -> UnsafeMutablePointer<CChar>? {
            copies.append(strdup(text))
            return copies[copies.count - 1]
        }
        let arguments = program.command.map(keep) + [nil]
        let environment = program.variables(home: files.path(isIsolated: isIsolated)).map(keep) + [nil]
        var launch = squall_launch()
        launch.path = UnsafePointer(keep(path))
        launch.folder = UnsafePointer(keep(program.folder))
        launch.input = streams.input.number
        launch.output = streams.output.number
        launch.errors = streams.errors.number
        launch.memory = page.file.number
        launch.gate = gate.number
        launch.page = page.fields
        if isIsolated {
            launch.user_map = UnsafePointer(keep("\(Self.ownID) \(geteuid()) 1"))
            launch.group_map = UnsafePointer(keep("\(Self.ownID) \(getegid()) 1"))
            launch.own_files = UnsafePointer(keep(files.path(isIsolated: false)))
            launch.all_files = UnsafePointer(keep(files.path(isIsolated: true)))
        }
        return arguments.withUnsafeBufferPointer { arguments in
            environment.withUnsafeBufferPointer { environment in
                filter.span.withUnsafeBytes { filter in
                    launch.arguments = arguments.baseAddress
                    launch.environment = environment.baseAddress
                    launch.filter = filter.baseAddress
                    launch.filter_size = filter.count
                    return squall_start(&launch)
                }
            }
        }
    }
}

extension Tracee {
    /// Runs Squall's own code in a new process, up to its fork, its exec or its end.
    fileprivate func awaitLaunchStep(from first: Stop) -> Stop {
        var stop = first
        while true {
            switch stop {
            case .call, .step, .signal: stop = resume()
            case .cloned, .execed, .exiting, .gone: return stop
            }
        }
    }
}
