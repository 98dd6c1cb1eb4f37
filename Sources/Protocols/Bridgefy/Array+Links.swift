import SquallCore

/// What is kept about one of a phone's links.
protocol LinkState {
    var link: RadioLink { get }
}

extension RadioLink: LinkState {
    var link: RadioLink { self }
}

extension Array where Element: LinkState {
    /// Only the ideal radio has very many links, and those come up in the order of their serial numbers.
    func index(of link: RadioLink) -> Int? {
        if count > 16, case let index = indices.partitionPoint(where: { self[$0].link.serial >= link.serial }),
            index < count, self[index].link == link
        {
            return index
        }
        for index in indices where self[index].link == link { return index }
        return nil
    }
}
