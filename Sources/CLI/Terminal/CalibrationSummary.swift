import SquallCalibrate
import SquallCore
import SquallModel
import SquallReport

/// What the terminal says of a calibration: each load beside its model, how well they agree, and the lines to paste.
struct CalibrationSummary {
    private let calibration: Calibration

    init(_ calibration: Calibration) { self.calibration = calibration }

    var lines: [String] {
        Terminal.output.lines(table) + ["", verdict] + lag + remarks + ["", "Give the server:", ""] + keys
    }

    private var table: TextTable {
        let rows = calibration.rows.map { row in
            let times = [Metric.Statistic.p50, .p90].flatMap { statistic in
                [row.real, row.model].map { $0.latency.value(of: statistic).map(Self.time) ?? "never" }
            }
            let name = [row.load.name, row.load.isInBursts ? "in bursts" : "as written"].filter { !$0.isEmpty }
            return [name.joined(separator: ", "), String(row.real.latency.count)] + times + [
                Self.share(row.utilization)
            ]
        }
        return TextTable(
            caption: "Latency of the real server, and of the fitted one",
            heading: ["load", "samples", "p50", "fitted", "p90", "fitted", "utilization"], rows: rows)
    }

    private var verdict: String {
        let errors =
            "percentiles of latency are typically off by \(Self.share(calibration.error)), "
            + "and at worst by \(Self.share(calibration.worstError))."
        return calibration.fitsWell
            ? Terminal.output.styled("The fit is good:", .good) + " " + errors
            : Terminal.output.styled("The fit is poor:", .bad) + " " + errors
                + " Check the server's cpu.cores, and try longer runs on a quiet machine."
    }

    private var lag: [String] {
        let count = calibration.rows.count(where: \.real.hasLagged)
        let advice = "so the costs may be too low. Give it a core of its own, or lower the load."
        return count == 0 ? [] : ["Squall fell behind the clock in \(count.of("run")), \(advice)"]
    }

    private var remarks: [String] {
        calibration.unfitted.map { term in
            switch term {
            case .perMessage: "per_message is not fitted, since these latencies do not depend on it."
            case .perSend: "per_send is counted in per_message. To fit it, --vary the number of subscribers."
            case .perByte: "per_byte is counted in the other costs. To fit it, --vary the size of the messages."
            case .perAccept: "per_accept is not fitted, since no client connected."
            case .delay:
                "The time to reach the server is counted as work, since calls did not queue. Try a higher rate."
            }
        }
    }

    private var keys: [String] {
        let (costs, cores) = (calibration.costs, calibration.rows[0].load.cores)
        let paid = Costs.Term.allCases.filter { $0 != .delay && costs[$0] > 0 }
        let cpu = ["cores: \(cores)"] + paid.map { "\($0.rawValue): \(Self.time(costs[$0]))" }
        let link = costs[.delay] > 0 ? ["    link: {latency: \(Self.time(costs[.delay] / 2))}"] : []
        return ["    cpu: {\(cpu.joined(separator: ", "))}"] + link
    }

    private static func share(_ value: Double) -> String { (value * 100).text(decimals: 1) + "%" }

    /// To three digits, as a scenario spells it.
    private static func time(_ seconds: Double) -> String {
        let units: [(name: String, seconds: Double)] = [("s", 1), ("ms", 1e-3), ("us", 1e-6), ("ns", 1e-9)]
        let unit = units.first { seconds >= $0.seconds } ?? units[units.count - 1]
        let number = seconds / unit.seconds
        return number.text(decimals: number >= 100 ? 0 : number >= 10 ? 1 : number >= 1 ? 2 : 3) + unit.name
    }
}
