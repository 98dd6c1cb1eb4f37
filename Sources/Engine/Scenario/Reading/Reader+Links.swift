import SquallCore

/// Links and regions.
extension Reader {
    static let directionKeys: [String] = ["latency", "jitter", "loss", "burst", "bandwidth", "queue"]
    static let linkKeys: [String] = directionKeys + ["base", "up", "down"]
    static let regionKeys: [String] = ["between", "latency"]

    func readLinks(_ node: YAMLNode?) {
        define(namedEntries(node, "far: {base: lte, latency: 80ms}")) { reader, entry in
            reader.link(entry.value)
        } store: { environment, name, link in
            // In front, so that a scenario can redefine a built-in profile.
            environment.links.insert((name, link), at: 0)
        }
    }

    /// A profile's name, or link keys.
    func link(_ node: YAMLNode) -> Link? {
        guard node.scalar == nil else { return profile(node) }
        return mapping(node, "a link", keys: Self.linkKeys).map { linkChange($0).applied(to: .ideal) }
    }

    func linkChange(_ keys: Mapping) -> LinkChange {
        var change = LinkChange(base: keys["base"].flatMap(profile))
        change.both = direction(keys)
        if let up = keys["up"].flatMap({ mapping($0, "a direction", keys: Self.directionKeys) }) {
            change.up = direction(up)
        }
        if let down = keys["down"].flatMap({ mapping($0, "a direction", keys: Self.directionKeys) }) {
            change.down = direction(down)
        }
        return change
    }

    private func profile(_ node: YAMLNode) -> Link? {
        guard !environment.broken.contains(node.scalar ?? "") else { return nil }
        return choice(node, "link", among: environment.links.map { ($0.name, $0.link) })
    }

    private func direction(_ keys: Mapping) -> LinkChange.Direction {
        func value(_ key: String) -> YAMLNode? {
            guard let node = keys[key], node.entries != nil else { return keys[key] }
            return fail("to set one direction, write up: {\(key): ...} or down: {\(key): ...}", at: node.position)
        }
        var direction = LinkChange.Direction()
        direction.latency = interval(value("latency"))
        direction.jitter = interval(value("jitter"))
        direction.loss = scalar(value("loss"), Dimension.fraction)
        direction.bandwidth = measure(value("bandwidth"), .bandwidth, in: 1...1e15, "1bit and 1000000Gbit").map(
            BitRate.init)
        direction.queue = size(value("queue"))
        direction.burst = scalar(value("burst")) { text throws(ParseError) in
            guard let length = Double(decimal: text), length >= 1 else {
                throw ParseError("'burst' is the mean number of packets lost in a row; write 1 or more")
            }
            return length
        }
        return direction
    }

    /// `known` are the regions that nodes are in.
    func regions(_ node: YAMLNode?, known: [String]) -> [RegionDistance] {
        list(node).compactMap { item in
            guard let keys = mapping(item, "a distance between regions", keys: Self.regionKeys) else {
                return nil
            }
            let latency = interval(require("latency", in: keys, "40ms"))
            guard let (first, second) = pair(require("between", in: keys, "[eu, us]"), "[eu, us]"),
                let names = all([first, second], { choice($0, "region", among: known.map { ($0, $0) }) }), let latency
            else { return nil }
            return RegionDistance(between: (names[0], names[1]), latency: latency)
        }
    }
}
