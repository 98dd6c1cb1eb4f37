import Glibc
import SquallCore

/// The folder that results go to. Squall replaces and removes only what it wrote there and nobody has changed since,
/// and follows no link within it.
package struct OutputFolder: Sendable {
    package let path: FilePath
    private let replacesEdited: Bool

    /// Makes sure that nothing is in the way of `files`, before any work is done on them.
    package init(_ path: String, claiming files: [String], replacingEdited: Bool = false) throws(FileError) {
        self.path = FilePath(path)
        replacesEdited = replacingEdited
        try claim(files)
    }

    package func claim(_ files: [String]) throws(FileError) {
        var list: FileList?
        for file in files {
            let place = path.appending(file).text
            guard FilePath(file).staysWithin else {
                throw FileError(cannotWrite: file, because: "it lies outside '\(path.text)'")
            }
            if let link = path.link(onWayTo: file) { throw .inTheWay(link.text, "it is a link") }
            guard Disk.exists(place) else { continue }
            guard !Disk.isFolder(place, followingLinks: false) else { throw .inTheWay(place, "it is a folder") }
            if list == nil { list = try FileList(in: path) }
            let isListed = list?.seals[file] != nil
            guard isListed && replacesEdited || list?.seal(of: file) != nil else {
                throw .inTheWay(place, "Squall did not write it" + (isListed ? ", or it has been changed since" : ""))
            }
        }
    }

    package func create(_ file: String, isBuffered: Bool = true) throws(FileError) -> OutputFile {
        try claim([file])
        let draft = try OutputFile(path.appending(file), isBuffered: isBuffered) { draft throws(FileError) in
            // A run takes time, in which a user may have put something there.
            try claim([file])
            try FileList.add(file, seal: FileList.seal(ofFileAt: draft) ?? "unknown", in: path)
        }
        try FileList.add(OutputFile.draft(of: FilePath(file)).text, seal: FileList.draft, in: path)
        return draft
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
