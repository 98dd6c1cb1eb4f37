internal import FoundationEssentials
import Glibc
import SquallCore

/// A node's own files for one run: `home`, `tmp`, and in `system` those that stand in for the system's.
///
/// A path is input to a program, so it must not differ between runs. Folders are numbered, the lowest free number is
/// taken, and a node with namespaces sees its own in the place of their parent. One that a killed Squall left behind
/// is emptied when it is next taken.
final class NodeFolder {
    private let parent: String
    private let own: String
    private let lock: Descriptor
    private var systemFiles: [String: String] = [:]

    init() throws(LaunchFailure) {
        let parent = FileManager.default.temporaryDirectory.appending(path: "squall-\(geteuid())").path
        var status = stat()
        guard mkdir(parent, 0o700) == 0 || errno == EEXIST, lstat(parent, &status) == 0 else {
            throw .system("cannot make '\(parent)'")
        }
        guard status.kind == S_IFDIR, status.st_uid == geteuid(), status.st_mode & 0o077 == 0 else {
            throw LaunchFailure(description: "'\(parent)' is not a private folder of yours; remove it, or set TMPDIR")
        }
        self.parent = parent
        (own, lock) = try Self.claim(in: parent)
        empty()
        for name in ["home", "tmp", "system"] where mkdir("\(own)/\(name)", 0o700) != 0 {
            throw .system("cannot make '\(own)/\(name)'")
        }
    }

    deinit { empty() }

    /// As a program sees it.
    func path(isIsolated: Bool) -> String { isIsolated ? parent : own }

    /// Returns the file's path within the folder, or nil if it cannot be written.
    func keepSystemFile(_ name: String, holding text: String) -> String? {
        let path = "/system/" + name
        guard systemFiles[name] != text else { return path }
        // A new file takes the old one's place, which the program may still be reading.
        guard (try? Data(text.utf8).write(to: URL(filePath: own + path), options: .atomic)) != nil else { return nil }
        systemFiles[name] = text
        return path
    }

    private static func claim(in parent: String) throws(LaunchFailure) -> (path: String, lock: Descriptor) {
        for number in 100_000..<1_000_000 {
            let path = "\(parent)/\(number)"
            mkdir(path, 0o700)
            guard let folder = Descriptor(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) else { break }
            if flock(folder.number, LOCK_EX | LOCK_NB) == 0 { return (path, folder) }
            guard errno == EWOULDBLOCK else { break }
        }
        throw .system("cannot make a folder in '\(parent)'")
    }

    private func empty() {
        let files = FileManager.default
        // A program may leave folders that it made read-only.
        func unlock(_ path: String) {
            var status = stat()
            guard lstat(path, &status) == 0, status.kind == S_IFDIR, chmod(path, 0o700) == 0 else { return }
            for name in (try? files.contentsOfDirectory(atPath: path)) ?? [] { unlock("\(path)/\(name)") }
        }
        unlock(own)
        for name in (try? files.contentsOfDirectory(atPath: own)) ?? [] {
            try? files.removeItem(atPath: "\(own)/\(name)")
        }
    }
}
