import Glibc
import SquallCore

/// `.squall-files`: what Squall has written in a folder. A file is Squall's only while it has a seal that the list holds.
///
/// An entry is `/SEAL/NAME` and a zero, which no name holds. It is appended before its file appears, so threads, workers
/// and a kill all leave the list true. Release 0.1.0 listed bare names, also of files that it never wrote.
struct FileList {
    static var name: String { ".squall-files" }
    /// The seal of a file that is still being written.
    static var draft: String { "draft" }
    /// A larger file is known by its size and both ends, since reading it again would cost as much as writing it.
    private static var largestHashed: Int { 16 << 20 }
    private static var endLength: Int { 1 << 20 }

    private let folder: FilePath
    private let unsealed: UnsealedFiles
    /// By name, the oldest first. A bare name has none.
    private(set) var seals: [String: [String]] = [:]

    init(in folder: FilePath) throws(FileError) {
        self.folder = folder
        unsealed = UnsealedFiles(in: folder)
        let path = folder.appending(Self.name).text
        guard Disk.exists(path) else { return }
        guard Disk.status(ofFile: path) != nil else { throw .inTheWay(path, "Squall did not write it") }
        for entry in try Disk.read(path, limit: .mebibytes(2047)).split(separator: 0) {
            let isSealed = entry.first == UInt8(ascii: "/")
            let parts = entry.split(separator: UInt8(ascii: "/"), maxSplits: isSealed ? 1 : 0)
                .map { String(decoding: $0, as: UTF8.self) }
            guard let name = parts.last, FilePath(name).staysWithin else { continue }
            seals[name, default: []] += parts.dropLast()
        }
    }

    /// Nil unless the file is as Squall left it.
    func seal(of name: String) -> String? {
        guard let known = seals[name], folder.link(onWayTo: name) == nil,
            let seal = Self.seal(ofFileAt: folder.appending(name).text)
        else { return nil }
        guard !known.isEmpty else { return unsealed.isSqualls(name) ? seal : nil }
        return known.contains(seal) || known.contains(Self.draft) ? seal : nil
    }

    /// Nil for anything but a plain file.
    static func seal(ofFileAt path: String) -> String? {
        guard let size = Disk.status(ofFile: path)?.st_size,
            let fingerprint = try? size <= largestHashed ? Disk.fingerprint(ofFile: path) : ends(of: path, size: size)
        else { return nil }
        return "\(size)-\(fingerprint.hex)"
    }

    private static func ends(of path: String, size: Int) throws(FileError) -> Fingerprint {
        var fingerprint = Fingerprint()
        for offset in [0, size - endLength] {
            let end = try Disk.read(path, at: offset, count: endLength)
            fingerprint.add(end.span)
        }
        return fingerprint
    }

    static func add(_ name: String, seal: String, in folder: FilePath) throws(FileError) {
        let path = folder.appending(Self.name).text
        let descriptor = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0o666)
        guard descriptor >= 0 else { throw FileError(cannotWrite: path) }
        defer { close(descriptor) }
        let entry = Array(entry(name, seal).utf8)
        guard write(descriptor, entry, entry.count) == entry.count else { throw FileError(cannotWrite: path) }
    }

    /// Leaves just these entries.
    static func replace(in folder: FilePath, with seals: [String: String]) throws(FileError) {
        let file = try OutputFile(folder.appending(name))
        file.write(Bytes(seals.sorted { $0.key < $1.key }.map { entry($0, $1) }.joined()))
        try file.commit()
    }

    private static func entry(_ name: String, _ seal: String) -> String { "/\(seal)/\(name)\0" }
}

extension FilePath {
    /// Whether it leads to no place outside the folder that it starts from.
    package var staysWithin: Bool { !text.utf8.starts(with: "/".utf8) && !components.contains("..") }

    /// The first of the folders between this one and the file that is a link.
    func link(onWayTo file: String) -> FilePath? {
        var path = self
        for name in FilePath(file).components.dropLast() {
            path = path.appending(name)
            if Disk.isLink(path.text) { return path }
        }
        return nil
    }
}

extension FileError {
    package static func inTheWay(_ path: String, _ reason: String) -> FileError {
        FileError(cannot: "replace", path, because: reason + "; move it, or choose another --out")
    }
}
