/// A path, as text alone: nothing here looks at a disk.
package struct FilePath: Sendable {
    package let text: String

    package init(_ text: String) { self.text = text }

    private var root: String { text.hasPrefix("/") ? "/" : "" }

    package var components: [String] { text.unicodeScalars.split(separator: "/").map { String($0) } }

    package var name: String { components.last ?? "" }

    /// The name without its extension. It is never empty and never starts with a dot.
    package var stem: String {
        let stem = name[..<(name.lastIndex(of: ".") ?? name.endIndex)].drop { $0 == "." }
        return stem.isEmpty ? "scenario" : String(stem)
    }

    /// Empty for the current folder.
    package var folder: FilePath { FilePath(root + components.dropLast().joined(separator: "/")) }

    /// Without `.`, and without `..` where a name comes before it.
    package var normal: FilePath {
        let parts = components.reduce(into: [String]()) { parts, part in
            if part == "..", let last = parts.last, last != ".." {
                parts.removeLast()
            } else if part != "." {
                parts.append(part)
            }
        }
        return FilePath(root + parts.joined(separator: "/"))
    }

    /// An absolute `path` replaces this one.
    package func appending(_ path: String) -> FilePath {
        FilePath(path.hasPrefix("/") || text.isEmpty ? path : text + (text.hasSuffix("/") ? "" : "/") + path)
    }
}
