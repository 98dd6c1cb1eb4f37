import SquallCore

/// Reads a file together with the files that it includes, each of them once.
struct Includes {
    private let read: (String) throws -> [UInt8]
    private(set) var diagnostics: [Diagnostic] = []
    /// The included files, as normal paths.
    private(set) var files: [String] = []
    /// Of every file that it has begun to read.
    private(set) var contents: [[UInt8]] = []

    init(read: @escaping (String) throws -> [UInt8]) { self.read = read }

    /// `chain` holds the files that led here.
    mutating func document(_ path: FilePath, contents: [UInt8], chain: [String] = []) throws(Diagnostic) -> YAMLNode {
        self.contents.append(contents)
        var parser = YAMLParser(try SourceText(file: path.text, contents: contents))
        var root = try parser.parse()
        diagnostics += parser.diagnostics
        guard let entries = root.entries, let include = root["include"] else { return root }
        root.content = .mapping(entries.filter { $0.key != "include" })

        let chain = chain + [path.normal.text]
        var base: YAMLNode?
        for item in include.items {
            guard let included = try document(includedBy: item, in: path, chain: chain) else { continue }
            base = base.map(included.merged) ?? included
        }
        return base.map(root.merged) ?? root
    }

    private mutating func document(includedBy item: YAMLNode, in parent: FilePath, chain: [String]) throws(Diagnostic)
        -> YAMLNode?
    {
        func failure(_ message: String) -> Diagnostic { Diagnostic(.error, message, at: item.position) }
        guard let name = item.scalar else { throw failure("'include' lists files, as in include: [base.yaml]") }
        let path = parent.folder.appending(name)
        guard !chain.contains(path.normal.text) else {
            throw failure(
                "these files include each other: \((chain + [path.text]).joined(separator: " -> ")); break the circle")
        }
        guard chain.count <= Limit.includeDepth else {
            throw failure("includes go more than \(Limit.includeDepth) files deep here; list them side by side")
        }
        guard !files.contains(path.normal.text) else { return nil }
        files.append(path.normal.text)

        let contents: [UInt8]
        do {
            contents = try read(path.text)
        } catch {
            throw failure("\(error); the path is relative to this file")
        }
        let included = try document(path, contents: contents, chain: chain)
        guard included.entries != nil || included.isBlank else {
            throw failure("'\(name)' holds no keys; include part of a scenario")
        }
        return included
    }
}
