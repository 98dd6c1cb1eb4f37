import SquallCore
import SquallModel
import SquallSimulator
import Testing

/// The CPU model against queueing theory. Each job takes 1 ms, and waits are in units of that.
struct QueueingTests {
    /// Pollaczek and Khinchine: the mean wait is load / 2(1 - load).
    @Test(arguments: [(0.5, 60_000), (0.8, 300_000)]) func oneCoreWaitsAsMD1(load: Double, count: Int) throws {
        let ratio = try meanWait(cores: 1, load: load, count: count) / (load / (2 * (1 - load)))
        print("M/D/1 at \(load * 100)% load: \(ratio.text(decimals: 3)) of the formula")
        #expect(abs(ratio - 1) < 0.05)
    }

    @Test(arguments: [2, 8]) func severalCoresWaitAsMDc(cores: Int) throws {
        let ratio = try meanWait(cores: cores, load: 0.7, count: 150_000) / crommelinWait(cores: cores, load: 0.7)
        print("M/D/\(cores) at 70% load: \(ratio.text(decimals: 3)) of the formula")
        #expect(abs(ratio - 1) < 0.05)
    }

    /// Crommelin (1934): the sum over all i of E[max(N - ic, 0)] / (i * rate), where N is the arrivals in i jobs' time.
    func crommelinWait(cores: Int, load: Double) -> Double {
        let rate = load * Double(cores)
        return (1...100).reduce(0) { wait, periods in
            let (mean, served) = (rate * Double(periods), cores * periods)
            // Poisson's weights without their factor e^-mean, which their sum supplies.
            var (weight, total, excess) = (1.0, 1.0, 0.0)
            for arrivals in 1...2 * served + 50 {
                weight *= mean / Double(arrivals)
                total += weight
                excess += weight * Double(max(arrivals - served, 0))
            }
            return wait + excess / total / mean
        }
    }

    func meanWait(cores: Int, load: Double, count: Int) throws -> Double {
        var cpu = CPU()
        cpu.cores = cores
        cpu.perMessage = .milliseconds(1)
        let rig = try Rig(cpu: cpu)
        var random = RandomStream(seed: 1)
        var (now, offered) = (Instant(.seconds(10)), 0.0)
        rig.dial()
        for _ in 0..<count {
            now = now + random.exponential(mean: Interval(seconds: 0.001 / load / Double(cores)))
            try rig.run(until: now)
            rig.write(1, from: rig.client)
            offered += now.sinceStart.seconds
        }
        try rig.run(until: now + .seconds(10))
        try #require(rig.arrivals.count == count)
        return (rig.arrivals.reduce(0) { $0 + $1.time } - offered) / Double(count) / 0.001 - 1
    }
}
