import SquallModel

/// The costs that explain a real server's timings best, and how well they do.
package struct Calibration {
    /// One load, against the real server and against the fitted one.
    package struct Row {
        package let load: Load
        package let real: Timings
        package let model: Timings
        /// Of the fitted server.
        package let utilization: Double
    }

    /// In the order in which they are kept, where the loads cannot tell them apart.
    private static var termsOfLatency: [Costs.Term] { [.perMessage, .perSend, .delay, .perByte] }
    private static var passLimit: Int { 4 }
    /// The most ``error`` that a good fit has.
    private static var tolerance: Double { 0.15 }

    package let costs: Costs
    /// The terms that the loads did not show. Their cost is counted in the others.
    package let unfitted: [Costs.Term]
    package let rows: [Row]

    /// `beforeTrial` is called before each round of simulations, and may throw to give up.
    package init(fitting measured: [(load: Load, real: Timings)], beforeTrial: @escaping () throws -> Void) throws {
        func search(matching times: @escaping (Timings) -> Histogram) throws -> CostSearch {
            try CostSearch { costs in
                try beforeTrial()
                return measured.flatMap { times($0.load.timings(with: costs)).errors(against: times($0.real)) }
            }
        }
        // A handshake may cost a real server less than other messages do, so connecting has a say only in `per_accept`.
        var (latency, connecting) = (try search { $0.latency }, try search { $0.connecting })
        let termsOfConnecting = try connecting.distinguishable(among: [.perAccept])
        // A rough fit comes first, since the terms differ most where there are queues.
        try latency.fit([.perMessage, .perSend])
        let terms = try latency.distinguishable(among: Self.termsOfLatency)

        // A burst may open new connections, so each search depends a little on what the other has found.
        var costs = Costs()
        for _ in 0..<Self.passLimit {
            try latency.move(to: costs)
            try latency.fit(terms)
            try connecting.move(to: latency.costs)
            try connecting.fit(termsOfConnecting)
            let change = connecting.costs[.perAccept] - costs[.perAccept]
            costs = connecting.costs
            if change.magnitude <= 0.02 * costs[.perAccept] { break }
        }
        self.costs = costs
        unfitted = Costs.Term.allCases.filter { !(terms + termsOfConnecting).contains($0) }
        rows = measured.map { load, real in
            Row(load: load, real: real, model: load.timings(with: costs), utilization: load.utilization(with: costs))
        }
    }

    /// The root mean square of the errors in the percentiles of latency, as a share.
    package var error: Double { errors.rootMeanSquare }
    package var worstError: Double { errors.map(\.magnitude).max() ?? 0 }
    package var fitsWell: Bool { error <= Self.tolerance }

    private var errors: [Double] { rows.flatMap { $0.model.latency.errors(against: $0.real.latency) } }
}
