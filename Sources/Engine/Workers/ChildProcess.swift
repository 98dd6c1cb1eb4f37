// For the environment, which only the main thread touches.
@preconcurrency import Glibc
import SquallCore

/// Another program, in a process group of its own, where Ctrl-C does not reach it. It ends with this object.
package final class ChildProcess {
    /// Joined to its standard input, output and errors.
    let socket: Int32
    private var id: pid_t?
    private var chunk: [UInt8] = Array(repeating: 0, count: 64 << 10)

    /// `words` begin with the name that it is to know itself by.
    package init(_ program: String, _ words: [String], environment: [String]) throws(FileError) {
        var ends: [Int32] = [0, 0]
        guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0 else {
            throw FileError(cannot: "start", words[0])
        }
        socket = ends[0]
        defer { close(ends[1]) }
        var (actions, attributes, child) = (posix_spawn_file_actions_t(), posix_spawnattr_t(), pid_t())
        posix_spawn_file_actions_init(&actions)
        posix_spawnattr_init(&attributes)
        for standard: Int32 in 0...2 { posix_spawn_file_actions_adddup2(&actions, ends[1], standard) }
        posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETPGROUP))
        let lists = [words, environment].map { $0.map { (word: String) in strdup(word) } + [nil] }
        let failure = posix_spawnp(&child, program, &actions, &attributes, lists[0], lists[1])
        for word in lists.joined() { free(word) }
        posix_spawn_file_actions_destroy(&actions)
        posix_spawnattr_destroy(&attributes)
        guard failure == 0 else {
            throw FileError(cannot: "start", words[0], because: String(cString: strerror(failure)))
        }
        id = child
    }

    deinit {
        if let id {
            kill(id, SIGKILL)
            waitpid(id, nil, 0)
        }
        close(socket)
    }

    /// This process's own, as `NAME=VALUE`.
    package static var environment: [String] {
        Array((0...).lazy.map { __environ[$0] }.prefix { $0 != nil }.compactMap { $0.map { String(cString: $0) } })
    }

    var isAlive: Bool { id != nil }

    /// Waits for more of its output. Nil at the end of that.
    package func read() -> Bytes? {
        let count = Glibc.read(socket, &chunk, chunk.count)
        return count > 0 ? Bytes(Array(chunk[..<count])) : count < 0 && errno == EINTR ? Bytes() : nil
    }

    /// `signal` is zero if it exited.
    package func wait() -> (status: Int32, signal: Int32) {
        var status: Int32 = 0
        if let id = id.take() { while waitpid(id, &status, 0) < 0, errno == EINTR {} }
        return (status >> 8, status & 0x7f)
    }
}
