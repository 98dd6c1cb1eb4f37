import SquallCore
import SquallModel

/// How signals fade and drown each other out, and the most that any one radio puts on the air.
struct Medium: ~Copyable {
    private static var steps: Int { 64 }

    let hasCollisions: Bool
    /// Bounds for all radios so far.
    private(set) var shortestAdvertisingPeriod: Interval = .longest
    private(set) var shortestConnectionInterval: Interval = .longest
    var mostLinks: Int = 0

    private let propagation: Propagation
    /// How many times further off than a sender another radio must be for the sender's packet to survive it.
    private let captureRatio: Double
    private let fading: Double
    /// The loss by fading at even steps from no distance to the whole range.
    private var fadingSteps: Table<Double> = Table(capacity: steps + 1)

    init(_ world: RadioEnvironment) {
        hasCollisions = world.air.hasCollisions
        propagation = world.propagation
        captureRatio = world.air.capture.map(world.propagation.stretch) ?? .infinity
        fading = world.air.fading
        for step in 0...Self.steps { fadingSteps.append(fadingLoss(at: Double(step) / Double(Self.steps))) }
    }

    mutating func allow(for settings: Bluetooth) {
        shortestAdvertisingPeriod = min(shortestAdvertisingPeriod, settings.advertisingPeriod)
        shortestConnectionInterval = min(shortestConnectionInterval, settings.connectionInterval)
    }

    /// In dBm.
    func signal(at shareOfRange: Double) -> Double { propagation.strength(at: shareOfRange) }

    /// Whether a packet's signal dips below the threshold. The steps on either side mostly settle that.
    func fades(at shareOfRange: Double, using random: inout RandomStream) -> Bool {
        let draw = random.fraction()
        if shareOfRange < 1, case let step = Int(shareOfRange * Double(Self.steps)) {
            if draw >= fadingSteps[step + 1] { return false }
            if draw < fadingSteps[step] { return true }
        }
        return draw < fadingLoss(at: shareOfRange)
    }

    /// The chance of that, if the signal varies by a logistic distribution.
    private func fadingLoss(at shareOfRange: Double) -> Double {
        guard fading > 0 else { return 0 }
        let margin = signal(at: shareOfRange) - propagation.threshold
        return 1 / (1 + (margin / fading * .pi / Double(3).squareRoot()).exponential)
    }

    /// The share of the range within which another radio spoils a packet that comes from this far.
    func reachOfInterference(withSenderAt shareOfRange: Double) -> Double { min(shareOfRange * captureRatio, 1 + 1e-6) }
}
