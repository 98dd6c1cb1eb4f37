import SquallCore
import SquallModel

/// A tally for each scope that someone will ask about, and the way from a record to those that it counts in.
struct Tallies: ~Copyable {
    /// So many are simply tried for each record, which is quicker than a search. Few runs have more.
    private static var mostTried: Int { 4 }

    /// The first is that of the whole scenario.
    var populations: Table<Population> = Table()
    /// The populations that have a ``Presence``.
    private(set) var withPresence: [Int] = []
    private var tallies: Table<Tally> = Table()
    private var tallyIndices: [Scope: Int] = [:]
    private var populationIndices: [NodeSet?: Int] = [nil: 0]
    private var tallyScopes: ScopeIndex = ScopeIndex()
    private var populationScopes: ScopeIndex = ScopeIndex()

    init() { populations.append(Population(who: nil)) }

    subscript(tally: Int) -> Tally {
        @inline(always) _read { yield tallies[tally] }
        @inline(always) _modify { yield &tallies[tally] }
    }

    subscript(populationOf tally: Int) -> Population {
        @inline(always) _read { yield populations[tallies[tally].population] }
        @inline(always) _modify { yield &populations[tallies[tally].population] }
    }

    /// Nil if no tally is of just these nodes.
    func population(of who: NodeSet?) -> Int? { populationIndices[who] }

    /// Returns the index of the scope's tally.
    mutating func track(_ scope: Scope, for metrics: [Metric], in topology: Topology) -> Int {
        let tally = tallyIndices[scope] ?? add(scope)
        let index = tallies[tally].population
        func needs(_ some: Metric...) -> Bool { some.contains { metrics.contains($0) } }
        if populations[index].presence == nil, needs(.level(.members), .level(.wrongRosters)) {
            populations[index].presence = Presence(topology)
            withPresence.append(index)
        }
        if tallies[tally].cores == nil, needs(.cpuUtilization) {
            tallies[tally].cores = topology.coreCount(of: scope.who)
            populations[index].timedLater.add(tally, at: scope.window.lowerBound)
        }
        if needs(.total(.missed), .peak(.missed), .deliveryRatio) { populations[index].accountReaders += 1 }
        return tally
    }

    /// Changes each tally that covers the node at this time.
    @inline(always) mutating func update(_ node: NodeID, at time: Instant, _ change: (inout Tally) -> Void) {
        for index in 0..<min(tallies.count, Self.mostTried) where tallies[index].includes(node, at: time) {
            change(&tallies[index])
        }
        guard tallies.count > Self.mostTried else { return }
        for index in furtherTallies(of: node, at: time) { change(&tallies[index]) }
    }

    /// Work counts in a window even if it began before it.
    mutating func add(busyCores change: Int, toPopulation index: Int, at time: Instant) {
        while populations[index].timedLater.nextDue <= time {
            let tally = populations[index].timedLater.removeFirst().task
            tallies[tally].busyTime = busyTime(in: tally)
            populations[index].timedNow.append(tally)
        }
        populations[index].busyCores += change
        var timed: [Int] = []
        swap(&timed, &populations[index].timedNow)
        timed.removeAll { !tallies[$0].isOpen(at: time) }
        for tally in timed { tallies[tally].busyTime?.add(cores: change, at: time) }
        populations[index].timedNow = timed
    }

    func busyTime(in tally: Int) -> BusyTime {
        if let kept = tallies[tally].busyTime { return kept }
        var busyTime = BusyTime()
        busyTime.add(cores: self[populationOf: tally].busyCores, at: tallies[tally].clamp(.start))
        return busyTime
    }

    /// Goes through the populations that have the node.
    @inline(always) mutating func forEachPopulation(of node: NodeID, _ body: (inout Tallies, _ index: Int) -> Void) {
        body(&self, 0)
        guard populations.count > 1 else { return }
        let scopes = populationScopes
        scopes.forEach(covering: node, at: .start, under: Fingerprint()) { body(&self, $0) }
    }

    @inline(never) private func furtherTallies(of node: NodeID, at time: Instant) -> [Int] {
        var found: [Int] = []
        tallyScopes.forEach(covering: node, at: time, under: Fingerprint()) { found.append($0) }
        return found
    }

    private mutating func add(_ scope: Scope) -> Int {
        let (tally, population) = (tallies.count, populationIndices[scope.who] ?? populations.count)
        if population == populations.count {
            populations.append(Population(who: scope.who))
            populationIndices[scope.who] = population
            populationScopes.add(population, for: scope.who, during: Scope().window, under: Fingerprint())
        }
        tallies.append(Tally(scope: scope, population: population))
        tallyIndices[scope] = tally
        populations[population].tallies.append(tally)
        if tally >= Self.mostTried {
            tallyScopes.add(tally, for: scope.who, during: scope.window, under: Fingerprint())
        }
        return tally
    }
}
