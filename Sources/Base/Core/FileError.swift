/// A file or folder could not be read or written.
package struct FileError: Error, CustomStringConvertible {
    package let description: String

    /// `verb` is what failed: "read", "write".
    package init(cannot verb: String, _ path: String, because reason: String) {
        description = "cannot \(verb) '\(path)': \(reason)"
    }
}
