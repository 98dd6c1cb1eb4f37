import SquallCore

/// Opens the traces and tables that a scenario names.
final class TraceLoader {
    /// The paths that were read, by where they are named.
    private(set) var paths: [SourcePosition: String] = [:]
    private let reader: ValueReader
    private let readFile: (String) throws -> [UInt8]

    init(reader: ValueReader, readFile: @escaping (String) throws -> [UInt8]) {
        self.reader = reader
        self.readFile = readFile
    }

    /// Reads the file that the node names, relative to the file that it stands in.
    func load<Value>(_ node: YAMLNode, _ parse: (inout TraceFile) -> Value) -> Value? {
        guard let name = reader.text(node) else { return nil }
        let path = FilePath(node.position.file).folder.appending(name).text
        paths[node.position] = path
        do {
            var file = TraceFile(try SourceText(file: path, contents: try readFile(path)))
            let value = parse(&file)
            (file.errors + file.warnings).forEach(reader.report)
            return file.errors.isEmpty ? value : nil
        } catch let error as Diagnostic {
            reader.report(error)
            return nil
        } catch {
            return reader.fail("\(error); the path is relative to this file", at: node.position)
        }
    }
}
