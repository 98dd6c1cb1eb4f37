import SquallCore
import SquallScenario

extension ScenarioLoader {
    /// What Squall writes is no scenario. The manual has users keep what `squall schema` prints under the last name.
    private static let ignoredNames: [String] = [ReportFiles.reportName, ReportFiles.receiptName, "schema.json"]

    /// The scenarios that these files and folders stand for, each once.
    package func load(allAt paths: [String]) throws -> [Scenario] {
        var seen: Set<String> = []
        let files = try paths.flatMap(Self.files).filter { seen.insert(FilePath($0).normal.text).inserted }
        let loaded = try files.map(load)
        // A folder may hold parts of scenarios, which only make sense where they are included.
        let included = Set(loaded.flatMap(\.includes))
        let whole = loaded.filter {
            $0.plan != nil || paths.contains($0.path) || !included.contains(FilePath($0.path).normal.text)
        }
        return whole.isEmpty ? loaded : whole
    }

    private static func files(at path: String) throws -> [String] {
        guard Disk.isFolder(path) else { return [path] }
        let files = try search(FilePath(path))
        guard !files.isEmpty else { throw UsageError("there is no .yaml, .yml or .json file in '\(path)'") }
        return files
    }

    /// Links to folders are not followed, since they may lead in a circle.
    private static func search(_ folder: FilePath) throws(FileError) -> [String] {
        var files: [String] = []
        for name in try Disk.names(in: folder.text) where !ignoredNames.contains(name) {
            let path = folder.appending(name)
            if Disk.isFolder(path.text, followingLinks: false) {
                files += try search(path)
            } else if [".yaml", ".yml", ".json"].contains(where: name.lowercased().hasSuffix) {
                files.append(path.text)
            }
        }
        return files
    }
}
