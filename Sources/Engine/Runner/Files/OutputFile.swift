import Glibc
import SquallCore

/// A file that appears whole or not at all: it is streamed beside its place, and moved there when committed.
package final class OutputFile {
    let stream: UnsafeMutablePointer<FILE>
    let path: String
    private let draft: String
    private let buffer: UnsafeMutablePointer<CChar>
    private let approve: (_ draft: String) throws(FileError) -> Void
    private var isOpen: Bool = true

    /// A writer of large blocks wants no buffer, which would only copy each once more. `approve` is asked last.
    init(
        _ path: FilePath, isBuffered: Bool = true,
        approve: @escaping (_ draft: String) throws(FileError) -> Void = { _ in }
    ) throws(FileError) {
        self.approve = approve
        try Disk.makeFolder(path.folder)
        draft = Self.draft(of: path).text
        // Whatever has this name is not written through.
        unlink(draft)
        guard let stream = fopen(draft, "wxe") else { throw FileError(cannotWrite: path.text) }
        self.stream = stream
        self.path = path.text
        let size = isBuffered ? 64 << 10 : 0
        buffer = .allocate(capacity: size)
        setvbuf(stream, buffer, isBuffered ? _IOFBF : _IONBF, size)
    }

    deinit {
        if isOpen { fclose(stream) }
        unlink(draft)
        buffer.deallocate()
    }

    static func draft(of path: FilePath) -> FilePath { path.folder.appending(".\(path.name).\(getpid()).partial") }

    /// A failure shows in ``check()``.
    package func write(_ bytes: Bytes) {
        _ = bytes.span.withUnsafeBytes { fwrite($0.baseAddress, 1, $0.count, stream) }
    }

    package func check() throws(FileError) {
        guard ferror(stream) != 0 else { return }
        // Writing again brings back the reason.
        fputc(0, stream)
        fflush(stream)
        throw FileError(cannotWrite: path)
    }

    package func commit() throws(FileError) {
        try check()
        isOpen = false
        guard fclose(stream) == 0 else { throw FileError(cannotWrite: path) }
        try approve(draft)
        guard rename(draft, path) == 0 else { throw FileError(cannotWrite: path) }
    }
}
