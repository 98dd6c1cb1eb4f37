import Glibc
import SquallCore
import Synchronization

/// Keeps two commands from mixing their results in one folder. The kernel lets go however the process ends.
package enum FolderLock {
    /// The device and inode of each folder that this process holds.
    private static let held: Mutex<Set<[UInt]>> = Mutex([])

    /// Makes the folder if need be, and holds it until the process ends.
    package static func hold(_ path: String) throws(FileError) {
        try Disk.makeFolder(FilePath(path))
        let descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)
        var status = stat()
        guard descriptor >= 0, fstat(descriptor, &status) == 0 else { throw FileError(cannot: "open", path) }
        guard held.withLock({ $0.insert([status.st_dev, status.st_ino]).inserted }) else {
            close(descriptor)
            return
        }
        guard !lock(descriptor) else { return }
        held.withLock { _ = $0.remove([status.st_dev, status.st_ino]) }
        throw FileError(
            cannot: "write to", path, because: "another squall is using it; wait for that one, or choose another --out")
    }

    /// Holds the folder only for this work, which it leaves undone if another process holds it.
    package static func ifFree(_ path: String, perform: () throws -> Void) rethrows {
        let descriptor = open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)
        guard descriptor >= 0 else { return }
        defer { close(descriptor) }
        if lock(descriptor) { try perform() }
    }

    /// Any other failure is of a file system without locks, as some on clusters are.
    private static func lock(_ descriptor: Int32) -> Bool {
        flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK
    }
}
