import SquallCore

/// A step's `who`: nodes that are named outright, or drawn at random each time.
package indirect enum Selector: Sendable {
    package enum Amount: Sendable {
        case count(Int)
        case share(Double)

        /// A share is rounded to the nearest node.
        package func of(_ total: Int) -> Int {
            switch self {
            case .count(let count): count
            case .share(let share): Int((share * Double(total)).rounded())
            }
        }
    }

    case nodes(NodeSet)
    case sample(Amount, of: Selector)
    case except(Selector, Selector)
    case union([Selector])

    package func draw(using random: inout RandomStream) -> NodeSet {
        switch self {
        case .nodes(let nodes):
            return nodes
        case .sample(let amount, let pool):
            let nodes = pool.draw(using: &random)
            return nodes.sample(amount.of(nodes.count), using: &random)
        case .except(let kept, let removed):
            return kept.draw(using: &random).subtracting(removed.draw(using: &random))
        case .union(let parts):
            return parts.reduce(NodeSet()) { $0.union($1.draw(using: &random)) }
        }
    }

    /// The same, with the node left out of every pool that is drawn from.
    package func without(_ node: NodeID) -> Selector {
        switch self {
        case .nodes(let nodes): .nodes(nodes.subtracting(NodeSet(node)))
        case .sample(let amount, let pool): .sample(amount, of: pool.without(node))
        case .except(let kept, let removed): .except(kept.without(node), removed)
        case .union(let parts): .union(parts.map { $0.without(node) })
        }
    }

    /// Every node that a draw could give.
    package var candidates: NodeSet {
        switch self {
        case .nodes(let nodes): nodes
        case .sample(_, let pool): pool.candidates
        case .except(let kept, let removed):
            removed.isRandom ? kept.candidates : kept.candidates.subtracting(removed.candidates)
        case .union(let parts): parts.reduce(NodeSet()) { $0.union($1.candidates) }
        }
    }

    package var isRandom: Bool {
        switch self {
        case .nodes: false
        case .sample: true
        case .except(let kept, let removed): kept.isRandom || removed.isRandom
        case .union(let parts): parts.contains(where: \.isRandom)
        }
    }
}
