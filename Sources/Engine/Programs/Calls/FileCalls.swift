import CTracing
import Glibc
import SquallCore

/// Files. A program sees the real ones, but for what would differ from one run to the next.
struct FileCalls: CallFamily {
    private let node: ProgramNode
    private let folder: NodeFolder
    private let isIsolated: Bool
    private let clock: GuestClock
    private let console: Console

    init(_ node: ProgramNode, _ folder: NodeFolder, isIsolated: Bool, clock: GuestClock, console: Console) {
        self.node = node
        self.folder = folder
        self.isIsolated = isIsolated
        self.clock = clock
        self.console = console
    }

    var handlers: KeyValuePairs<String, Handler> {
        [
            "open creat": { try open($0, pathIndex: 0) }, "openat": { try open($0, pathIndex: 1) },
            "stat lstat fstat": { try describe($0, at: $0[1]) },
            "newfstatat": { try describe($0, at: $0[2], knowing: plainStatus($0)) },
            // Every library then falls back on the calls above.
            "statx": { _ in throw CallFailure.error(ENOSYS) },
            "unlink rmdir": { try willRemove($0, pathIndex: 0, in: AT_FDCWD) },
            "unlinkat": { try willRemove($0, pathIndex: 1, in: $0.integer(0)) },
            "rename": { try willRemove($0, pathIndex: 1, in: AT_FDCWD) },
            "renameat renameat2": { try willRemove($0, pathIndex: 3, in: $0.integer(2)) },
        ]
    }

    private func open(_ call: Call, pathIndex: Int) throws -> Reply {
        let path = try call.memory.path(at: call[pathIndex])
        guard !SystemFiles.isHidden(path) else { throw CallFailure.error(ENOENT) }
        guard let text = SystemFiles.contents(of: path, for: node, clock: clock) else { return .pass }
        guard let copy = folder.keepSystemFile(FilePath(path).name, holding: text) else { throw CallFailure.error(EIO) }
        try call.memory.write(
            all: Array((folder.path(isIsolated: isIsolated) + copy).utf8CString), at: SharedPage.arguments)
        return .result(try call.attempt(changing: [pathIndex: SharedPage.arguments]))
    }

    /// What `newfstatat` would say, if Squall is sure to see the same file as the thread. Asking the thread takes a second
    /// stop, and Python makes over a thousand such calls as it starts.
    private func plainStatus(_ call: Call) -> stat? {
        guard let path = try? call.memory.path(at: call[1]) else { return nil }
        let file: Descriptor?
        if path.isEmpty, call.integer(3) == squall_empty_path {
            file = try? call.descriptor()
        } else if path.hasPrefix("/"), call.integer(3) & ~AT_SYMLINK_NOFOLLOW == 0 {
            file = Descriptor(squall_find_without_links(call.thread.realPath(of: "/"), path))
        } else {
            file = nil
        }
        guard var status = file?.status else { return nil }
        if isIsolated {
            status.st_uid = status.st_uid == geteuid() ? Launcher.ownID : Launcher.unmappedID
            status.st_gid = status.st_gid == getegid() ? Launcher.ownID : Launcher.unmappedID
        }
        return status
    }

    private func describe(_ call: Call, at address: Address, knowing known: stat? = nil) throws -> Reply {
        if known == nil, case let result = try call.attempt(), result != 0 { return .result(result) }
        var status = try known ?? call.memory.read(stat.self, at: address)
        if console.isOutput(status.identity) {
            // The C library then passes each line on as it is printed, which it does not for a pipe.
            status.st_mode = S_IFCHR | 0o620
            status.st_rdev = 136 << 8
        }
        node.files.disguise(&status, epoch: clock.epoch)
        try call.memory.write(status, at: address)
        return .result(0)
    }

    private func willRemove(_ call: Call, pathIndex: Int, in base: Int32) throws -> Reply {
        var status = stat()
        if lstat(call.thread.realPath(of: try call.memory.path(at: call[pathIndex]), in: base), &status) == 0 {
            node.files.forget(status)
        }
        return .pass
    }
}

extension GuestThread {
    /// The path by which Squall reaches a file that this thread names, relative to its descriptor `base`.
    func realPath(of path: String, in base: Int32 = AT_FDCWD) -> String {
        let start = path.hasPrefix("/") ? "root" : base == AT_FDCWD ? "cwd" : "fd/\(base)"
        return "/proc/\(tracee.id)/\(start)/\(path)"
    }
}
