import Glibc
import SquallCore

/// An earlier result is first set aside, so that no kill leaves it to be taken for the new one, and removed later.
/// Only the process that holds the folder's lock may do this, and while nothing is being written.
extension OutputFolder {
    private static var aside: String { ".squall-outdated/" }

    /// Whether Squall has written here.
    package var isUsed: Bool { Disk.exists(path.appending(FileList.name).text) }

    /// Whether Squall wrote this file, and nobody has changed it since.
    package func owns(_ name: String) throws(FileError) -> Bool { try FileList(in: path).seal(of: name) != nil }

    /// Lists a file that another program wrote for Squall, if it is there.
    package func adopt(_ name: String) throws(FileError) {
        guard let seal = FileList.seal(ofFileAt: path.appending(name).text) else { return }
        try FileList.add(name, seal: seal, in: path)
    }

    /// Hides Squall's own files but those that are to be kept. The list forgets those that are the user's by now.
    package func setAside(keeping isKept: (String) -> Bool) throws(FileError) {
        let list = try FileList(in: path)
        var seals: [String: String] = [:]
        for (name, known) in list.seals {
            guard let seal = list.seal(of: name) else { continue }
            // What a killed command has left.
            if name.hasPrefix(Self.aside) || known.contains(FileList.draft) { remove(name) } else { seals[name] = seal }
        }
        try FileList.replace(in: path, with: seals)
        for (name, seal) in seals where !isKept(name) { try move(name, to: Self.aside + name, seal: seal) }
    }

    /// Removes what was set aside, or with `restoring` puts it back, unless something new has been written since.
    package func settle(restoring: Bool = false, besides isOld: (String) -> Bool = { _ in true }) throws(FileError) {
        var seals = try FileList(in: path).seals.compactMapValues(\.last).filter { name, _ in
            path.link(onWayTo: name) == nil && Disk.status(ofFile: path.appending(name).text) != nil
        }
        let restores = restoring && seals.keys.allSatisfy { $0.hasPrefix(Self.aside) || isOld($0) }
        for (hidden, seal) in seals where hidden.hasPrefix(Self.aside) {
            let name = String(hidden.unicodeScalars.dropFirst(Self.aside.count))
            seals[hidden] = nil
            guard restores, !Disk.exists(path.appending(name).text) else {
                remove(hidden)
                continue
            }
            try move(hidden, to: name, seal: nil)
            seals[name] = seal
        }
        guard seals.isEmpty else { return try FileList.replace(in: path, with: seals) }
        unlink(path.appending(FileList.name).text)
    }

    /// Without a `seal`, it writes nothing, as suits a full disk.
    private func move(_ name: String, to other: String, seal: String?) throws(FileError) {
        try claim([other])
        try Disk.makeFolder(path.appending(other).folder)
        if let seal { try FileList.add(other, seal: seal, in: path) }
        guard rename(path.appending(name).text, path.appending(other).text) == 0 else {
            throw FileError(cannot: "move", path.appending(name).text)
        }
        removeEmptyFolders(above: name)
    }

    private func remove(_ name: String) {
        unlink(path.appending(name).text)
        removeEmptyFolders(above: name)
    }

    private func removeEmptyFolders(above name: String) {
        var folder = FilePath(name).folder
        while !folder.text.isEmpty, rmdir(path.appending(folder.text).text) == 0 { folder = folder.folder }
    }
}
