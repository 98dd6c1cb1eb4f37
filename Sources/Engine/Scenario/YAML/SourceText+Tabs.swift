import SquallCore

/// YAML allows tabs on a line that is blank or only a comment, but libyaml takes them for indentation.
extension SourceText {
    /// The same without those tabs. Within a block scalar they are text, and stay.
    func withoutStrayTabs() -> SourceText {
        guard bytes.contains(UInt8(ascii: "\t")) else { return self }
        var cleaned = lines.map(\.withoutStrayTabs)
        guard cleaned != lines else { return self }
        for block in YAMLEvents(SourceText(self, lines: cleaned)).blockScalarLines() {
            let block = block.clamped(to: lines.indices)
            guard let first = block.first(where: { !cleaned[$0].allSatisfy { $0 == " " } }) else { continue }
            let indentation = cleaned[first].indentation
            for index in first..<block.upperBound where lines[index].indentation >= indentation {
                cleaned[index] = lines[index]
            }
        }
        return SourceText(self, lines: cleaned)
    }
}

extension Substring {
    fileprivate var indentation: Int { utf8.prefix { $0 == UInt8(ascii: " ") }.count }

    fileprivate var withoutStrayTabs: Substring {
        let rest = drop { $0 == " " || $0 == "\t" }
        guard rest.isEmpty || rest.first == "#", let tab = self[..<rest.startIndex].firstIndex(of: "\t") else {
            return self
        }
        return self[..<tab] + rest
    }
}
