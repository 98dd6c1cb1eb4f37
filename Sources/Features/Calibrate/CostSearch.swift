/// Looks for the costs with the least errors, by the method of Gauss and Newton. It learns slopes by trying.
struct CostSearch {
    /// A trial should move some error by about this much: well above a histogram's 0.4%, and yet along a straight line.
    private static var trialEffect: Double { 0.1 }
    /// A term whose effect is more nearly than this a mix of the others' would be fitted to noise.
    private static var leastIndependence: Double { 0.15 }
    /// Histograms do not show an error that is smaller than this.
    private static var resolution: Double { 0.002 }
    private static var roundLimit: Int { 15 }

    private(set) var costs: Costs = Costs()
    private var errors: [Double]
    private let errorsWith: (Costs) throws -> [Double]
    /// By how much each term is raised for a trial.
    private var trialSteps: [Costs.Term: Double] = [:]

    init(errors errorsWith: @escaping (Costs) throws -> [Double]) throws {
        self.errorsWith = errorsWith
        errors = try errorsWith(costs)
    }

    mutating func move(to costs: Costs) throws {
        self.costs = costs
        errors = try errorsWith(costs)
    }

    /// Those of the terms whose effect can be told from that of the ones before them.
    mutating func distinguishable(among terms: [Costs.Term]) throws -> [Costs.Term] {
        var kept: [(term: Costs.Term, slopes: [Double])] = []
        for term in terms {
            let slopes = try slopes(of: term)
            let independence = LeastSquares.independence(of: slopes, from: kept.map(\.slopes))
            if independence >= Self.leastIndependence { kept.append((term, slopes)) }
        }
        return kept.map(\.term)
    }

    /// Changes only these terms, until the errors fall no further.
    mutating func fit(_ terms: [Costs.Term]) throws {
        for _ in 0..<Self.roundLimit where errors.rootMeanSquare > Self.resolution {
            let before = errors.length
            let columns = try terms.map { try slopes(of: $0) }
            // On straight lines, the errors would vanish where the columns add up to this.
            let target = errors.minus(columns, times: terms.map { costs[$0] }).map { -$0 }
            try approach(LeastSquares.nonNegativeWeights(of: columns, nearest: target), of: terms)
            guard errors.length < 0.98 * before else { return }
        }
    }

    /// Goes as much of the way as lowers the errors. Queues grow faster than straight lines, so all of it may be too far.
    private mutating func approach(_ goal: [Double], of terms: [Costs.Term]) throws {
        for share in [1, 0.5, 0.25, 0.1] {
            var nearer = costs
            for (term, value) in zip(terms, goal) { nearer[term] += share * (value - costs[term]) }
            let newErrors = try errorsWith(nearer)
            guard newErrors.length < errors.length else { continue }
            costs = nearer
            errors = newErrors
            return
        }
    }

    /// How fast each error grows with the term. Nothing is known of a term's size at first, so trials find that too.
    private mutating func slopes(of term: Costs.Term) throws -> [Double] {
        var step = trialSteps[term] ?? (term == .perByte ? 1e-9 : 1e-5)
        var slopes: [Double] = []
        for _ in 0..<6 {
            var trial = costs
            trial[term] += step
            let changes = try errorsWith(trial).minus([errors], times: [1])
            slopes = changes.map { $0 / step }
            let excess = (changes.map(\.magnitude).max() ?? 0) / Self.trialEffect
            if (0.6...1.6).contains(excess) { break }
            step /= max(excess, 0.05)
        }
        trialSteps[term] = step
        return slopes
    }
}
