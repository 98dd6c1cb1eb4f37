/// A file or folder could not be read or written.
package struct FileError: Error, CustomStringConvertible {
    package enum Kind: Sendable {
        /// Such as on a full disk.
        case write
        case other
    }

    package private(set) var kind: Kind = .other
    package let description: String

    /// `verb` is what failed: "read", "open".
    package init(cannot verb: String, _ path: String, because reason: String) {
        description = "cannot \(verb) '\(path)': \(reason)"
    }

    package init(cannotWrite path: String, because reason: String) {
        self.init(cannot: "write", path, because: reason)
        kind = .write
    }
}
