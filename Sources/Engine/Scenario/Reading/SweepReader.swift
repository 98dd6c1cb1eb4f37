import SquallCore
import SquallModel

/// Reads `sweep`.
struct SweepReader {
    static let keys: [String] = ["vary", "search", "seeds"]

    let reader: ValueReader

    func grid(of root: YAMLNode) -> Grid {
        var grid = Grid()
        guard let keys = root["sweep"].flatMap({ reader.mapping($0, "a sweep", keys: Self.keys) }) else {
            return grid
        }
        let varied = reader.namedEntries(keys["vary"], "viewers: [100, 1000]")
        let searched = reader.namedEntries(keys["search"], "viewers: 100..1000:10")
        if let second = searched.dropFirst().first {
            reader.report("a search goes along one axis; move '\(second.key)' to 'vary'", at: second.position)
        }
        for entry in searched where varied.contains(where: { $0.key == entry.key }) {
            reader.report("'\(entry.key)' is under 'vary' too; remove one", at: entry.position)
        }
        grid.varied = varied.compactMap { axis($0, in: root) }
        grid.searched = searched.first.flatMap { axis($0, in: root) }
        if let seeds = reader.count(keys["seeds"], in: 1...Int.max) { grid.seedCount = seeds }
        return grid
    }

    private func axis(_ entry: YAMLNode.Entry, in root: YAMLNode) -> Grid.Axis? {
        if let objection = root.objection(toSetting: entry.key) { return reader.fail(objection, at: entry.position) }
        guard let items = reader.all(entry.value.items, reader.text) else { return nil }
        do {
            return try Grid.Axis(entry.key, spelt: items)
        } catch {
            return reader.fail(error.message, at: entry.value.position)
        }
    }
}
