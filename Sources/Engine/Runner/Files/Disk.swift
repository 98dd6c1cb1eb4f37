internal import FoundationEssentials
import Glibc
import SquallCore

/// The few things that Squall asks of a file system. It calls the C library for what Foundation cannot do: to read a
/// piece at a time, to tell what a path is without following a link, and to name the folder that could not be made.
package enum Disk {
    package static func read(_ path: String) throws(FileError) -> [UInt8] { try read(path, limit: .mebibytes(64)) }

    package static func read(_ path: String, limit: ByteCount) throws(FileError) -> [UInt8] {
        var contents: [UInt8] = []
        try read(path) { chunk throws(FileError) in
            contents += chunk
            if contents.count > limit.bytes {
                throw FileError(cannot: "read", path, because: "it is larger than \(limit)")
            }
        }
        return contents
    }

    /// A way to read that goes to each file only once.
    package static func remembering() -> (String) throws -> [UInt8] {
        var files: [String: [UInt8]] = [:]
        return { path in
            let contents = try files[path] ?? read(path)
            files[path] = contents
            return contents
        }
    }

    /// A piece at a time.
    package static func read(_ path: String, into take: (ArraySlice<UInt8>) throws(FileError) -> Void) throws(FileError)
    {
        let descriptor = open(path, O_RDONLY)
        guard descriptor >= 0 else { throw FileError(cannot: "read", path) }
        defer { close(descriptor) }
        var chunk = [UInt8](repeating: 0, count: 16 << 10)
        while case let count = Glibc.read(descriptor, &chunk, chunk.count), count != 0 {
            guard count > 0 else { throw FileError(cannot: "read", path) }
            try take(chunk[..<count])
        }
    }

    /// Up to `count` bytes.
    static func read(_ path: String, at offset: Int, count: Int) throws(FileError) -> Bytes {
        let descriptor = open(path, O_RDONLY | O_CLOEXEC)
        guard descriptor >= 0 else { throw FileError(cannot: "read", path) }
        defer { close(descriptor) }
        var bytes = [UInt8](zeros: count)
        let length = pread(descriptor, &bytes, count, offset)
        guard length >= 0 else { throw FileError(cannot: "read", path) }
        return Bytes(Array(bytes[..<length]))
    }

    package static func fingerprint(ofFile path: String) throws(FileError) -> Fingerprint {
        var fingerprint = Fingerprint()
        try read(path) { fingerprint.add($0.span) }
        return fingerprint
    }

    /// Even a link that leads nowhere exists.
    package static func exists(_ path: String) -> Bool {
        var status = stat()
        return lstat(path, &status) == 0
    }

    package static func isFolder(_ path: String, followingLinks: Bool = true) -> Bool {
        var status = stat()
        return (followingLinks ? stat(path, &status) : lstat(path, &status)) == 0 && status.st_mode & S_IFMT == S_IFDIR
    }

    package static func isLink(_ path: String) -> Bool {
        var status = stat()
        return lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFLNK
    }

    /// Nil for a link, a folder or anything else that is no plain file.
    package static func status(ofFile path: String) -> stat? {
        var status = stat()
        return lstat(path, &status) == 0 && status.st_mode & S_IFMT == S_IFREG ? status : nil
    }

    /// The names in a folder, sorted: either the hidden ones, or the others.
    package static func names(in folder: String, hidden: Bool = false) throws(FileError) -> [String] {
        do {
            return try FileManager.default.contentsOfDirectory(atPath: folder)
                .filter { $0.hasPrefix(".") == hidden }.sorted()
        } catch {
            let code = ((error as? CocoaError)?.underlying as? POSIXError)?.code ?? .EIO
            throw FileError(cannot: "read", folder, because: String(cString: strerror(code.rawValue)))
        }
    }

    static func makeFolder(_ path: FilePath) throws(FileError) {
        guard !path.text.isEmpty, !isFolder(path.text) else { return }
        try makeFolder(path.folder)
        guard mkdir(path.text, 0o777) == 0 || errno == EEXIST && isFolder(path.text) else {
            throw FileError(cannot: "make the folder", path.text)
        }
    }
}

extension stat {
    /// When the file was last written, in nanoseconds.
    package var modified: Int128 { Int128(st_mtim.tv_sec) * 1_000_000_000 + Int128(st_mtim.tv_nsec) }
}

extension FilePath {
    /// From the root, with no links in it. Nil if there is no such file.
    package var real: FilePath? {
        guard let resolved = realpath(text, nil) else { return nil }
        defer { free(resolved) }
        return FilePath(String(cString: resolved))
    }
}

extension FileError {
    /// For a call to the C library that has just failed.
    package init(cannot verb: String, _ path: String) {
        self.init(cannot: verb, path, because: String(cString: strerror(errno)))
    }

    package init(cannotWrite path: String) { self.init(cannotWrite: path, because: String(cString: strerror(errno))) }
}
