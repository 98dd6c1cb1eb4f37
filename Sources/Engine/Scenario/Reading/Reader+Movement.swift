import SquallCore

/// A node's `place` and `move`.
extension Reader {
    enum Model: String, CaseIterable {
        case still, waypoints
        case randomWaypoint = "random_waypoint"
        case group, trace

        var keys: [String] {
            let walking = ["speed", "pause", "start"]
            return switch self {
            case .still: []
            case .waypoints: walking + ["points", "loop", "spread"]
            case .randomWaypoint: walking + ["area"]
            case .group: walking + ["size", "spread", "points", "loop", "area"]
            case .trace: ["file", "format"]
            }
        }
    }

    private static let placeKinds: [String] = ["line", "grid", "random", "csv"]
    static let placeKeys: [String] = placeKinds + ["at", "columns"]

    /// Nil for a node with no radio, and after an error.
    func movement(_ node: Mapping, of role: Role, count: Int, samples: [Bindings]) -> Deferred<Movement>? {
        guard role.stance == .roams, let world = environment.world else {
            forbid(
                "place", "move", in: node, because: "is for nodes with a radio, and a \(role.name) has none; remove it")
            return nil
        }
        if world.contacts != nil { forbid("place", "move", in: node, because: Self.tracedAdvice) }
        let (model, move) = node["move"].flatMap(model) ?? (.still, nil)
        if model == .trace, let move {
            forbid("place", in: node, because: "cannot go with a trace, which says where nodes start; remove it")
            return tracks(move, count: count).map { Deferred(.traced($0)) }
        }
        let party = model == .group ? self.count(move?["size"], in: 1...Int.max) ?? count : 1
        // A file is read only once, whatever else varies with the member.
        let listed = node["place"]?["csv"].flatMap {
            enough(traceFile($0, PlaceTable.points), for: (count - 1) / party + 1, "place", $0)
        }
        return late(samples, at: node.node.position) { reader in
            let area = move?["area"].flatMap(reader.area) ?? world.area
            guard
                let placement = node["place"].map({ reader.placement($0, count: count, listed: listed, in: area) })
                    ?? .random(area)
            else { return nil }
            guard model != .still, let move else { return .still(placement) }
            return reader.walk(move, model, party: party, in: area).map { .walking(from: placement, $0) }
        }
    }

    /// A model's name, or a mapping with its keys.
    private func model(_ node: YAMLNode) -> (Model, Mapping?)? {
        let name = node.scalar == nil ? node["model"] : node
        guard name != nil else { return fail("a move needs 'model'; add model: random_waypoint", at: node.position) }
        guard let model = choice(name, "model", among: Model.allCases.map { ($0.rawValue, $0) }) else { return nil }
        let keys = node.scalar == nil ? node : YAMLNode(content: .mapping([]), position: node.position)
        return (model, mapping(keys, "a move by \(model.rawValue)", keys: ["model"] + model.keys))
    }

    private func placement(_ node: YAMLNode, count: Int, listed: [Point]?, in area: Area) -> Placement? {
        if node.scalar != nil { return choice(node, "place", among: [("random", .random(area))]) }
        if node.elements != nil { return point(node).map { .grid(origin: $0, spacing: 0, columns: 1) } }
        guard let keys = mapping(node, "a place", keys: Self.placeKeys) else { return nil }
        let given = Self.placeKinds.filter { keys[$0] != nil }
        for kind in given.dropFirst() {
            forbid(kind, in: keys, because: "cannot go with '\(given[0])'; keep one of them")
        }
        if given.first != "grid" { forbid("columns", in: keys, because: "does nothing without 'grid'; remove it") }
        if ["random", "csv"].contains(given.first) {
            forbid("at", in: keys, because: "cannot go with '\(given[0])'; remove it")
        }

        let origin = point(given.isEmpty ? require("at", in: keys, "[10, 20]") : keys["at"]) ?? .zero
        let columns =
            keys["grid"] == nil
            ? count : self.count(keys["columns"], in: 1...Int.max) ?? Int(Double(count).squareRoot().rounded(.up))
        if let corners = keys["random"] { return self.area(corners).map(Placement.random) }
        if keys["csv"] != nil { return listed.map(Placement.listed) }
        let spacing = length(keys["line"] ?? keys["grid"]) ?? 0
        guard spacing * Double(count) <= Point.limit else {
            return fail("this reaches too far; use less spacing", at: node.position)
        }
        return .grid(origin: origin, spacing: spacing, columns: columns)
    }

    private func area(_ node: YAMLNode) -> Area? {
        guard let (first, second) = pair(node, "two corners: [[0, 0], [50, 80]]"),
            let corners = all([first, second], point)
        else { return nil }
        return Area(corners[0], corners[1])
    }

    private func walk(_ keys: Mapping, _ model: Model, party: Int, in area: Area) -> Walk? {
        var route = Walk.Route.random(area)
        if let node = model == .waypoints ? require("points", in: keys, "[[0, 0], [100, 0]]") : keys["points"] {
            forbid("area", in: keys, because: "cannot go with 'points'; keep one of them")
            guard let points = all(list(node), point) else { return nil }
            guard !points.isEmpty else {
                return fail("there are no points; add one, such as [100, 0]", at: node.position)
            }
            route = .listed(points, loops: flag(keys["loop"]) ?? false)
        } else {
            forbid("loop", in: keys, because: "does nothing without 'points'; remove it")
        }
        return Walk(
            route, speed: bounds(keys["speed"]) { length($0, atLeast: 0.001) } ?? 1.4...1.4,
            pause: bounds(keys["pause"]) { interval($0) } ?? Interval.zero...Interval.zero,
            departure: instant(keys["start"]) ?? .start,
            party: party, spread: length(keys["spread"]) ?? (model == .group ? 10 : 0))
    }

    /// One value, or the least and the most.
    private func bounds<Value: Comparable>(_ node: YAMLNode?, _ read: (YAMLNode) -> Value?) -> ClosedRange<Value>? {
        guard let node, let values = all(node.elements ?? [node], read) else { return nil }
        guard (1...2).contains(values.count), let least = values.first, let most = values.last, least <= most else {
            return fail("expected one value here, or the least and then the most", at: node.position)
        }
        return least...most
    }

    private func tracks(_ keys: Mapping, count: Int) -> [[Fix]]? {
        let formats = MovementTrace.allCases.map { ($0.rawValue, $0) }
        let (file, format) = (
            require("file", in: keys, "walk.txt"),
            choice(require("format", in: keys, "bonnmotion"), "format", among: formats)
        )
        guard let file, let format else { return nil }
        return enough(traceFile(file, format.tracks), for: count, "node", file)
    }

    private func enough<Item>(_ items: [Item]?, for count: Int, _ noun: String, _ node: YAMLNode) -> [Item]? {
        guard let items, items.count != count else { return items }
        let message = "this file has \(items.count.of(noun)), and \(count) are needed"
        guard items.count > count else {
            return fail(message + (items.isEmpty ? "; is it the right file?" : "; lower 'count'"), at: node.position)
        }
        report(Diagnostic(.warning, message + "; the rest are not used", at: node.position))
        return items
    }
}
