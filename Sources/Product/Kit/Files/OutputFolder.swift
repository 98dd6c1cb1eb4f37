import Glibc
import SquallCore

/// The folder that results go to. It lists what Squall wrote there, and Squall replaces nothing else.
package struct OutputFolder: Sendable {
    private static var listName: String { ".squall-files" }

    package let path: FilePath

    /// Makes sure that all of `files` can be written, before any work is done on them.
    package init(_ path: String, claiming files: [String]) throws(FileError) {
        self.path = FilePath(path)
        if let stray = files.first(where: {
            $0.utf8.first == UInt8(ascii: "/") || FilePath($0).components.contains("..")
        }) {
            throw FileError(cannot: "write", stray, because: "it lies outside '\(path)'")
        }
        let list = self.path.appending(Self.listName).text
        // A name may hold a line feed, but never a zero.
        let listed =
            Disk.exists(list) ? try Disk.read(list).split(separator: 0).map { String(decoding: $0, as: UTF8.self) } : []
        let owned = Set(listed)
        for file in files where !owned.contains(file) && Disk.exists(self.path.appending(file).text) {
            throw FileError(
                cannot: "replace", self.path.appending(file).text,
                because: "Squall did not write it; move it, or choose another --out")
        }
        // Otherwise this would show only when some of the reports were replaced already.
        for file in files.map({ self.path.appending($0).text }) where Disk.isFolder(file, followingLinks: false) {
            throw FileError(cannot: "replace", file, because: "it is a folder; move it, or choose another --out")
        }
        try write(Bytes(owned.union(files).sorted().map { $0 + "\0" }.joined()), to: Self.listName)
    }

    package func create(_ file: String, isBuffered: Bool = true) throws(FileError) -> OutputFile {
        try OutputFile(path.appending(file), isBuffered: isBuffered)
    }

    /// For a file that was not known of when the folder was claimed.
    package func replace(_ file: String, with bytes: Bytes) throws(FileError) {
        try OutputFolder(path.text, claiming: [file]).write(bytes, to: file)
    }

    package func write(_ bytes: Bytes, to file: String) throws(FileError) { try write([(file, bytes)]) }

    /// None replaces an earlier one until all are written, so a full disk leaves no mixture of old and new.
    package func write(_ files: [(name: String, contents: Bytes)]) throws(FileError) {
        let drafts = try files.map { name, contents throws(FileError) in
            let draft = try create(name)
            draft.write(contents)
            fflush(draft.stream)
            try draft.check()
            return draft
        }
        for draft in drafts { try draft.commit() }
    }
}
