/// A named sequence of random numbers (SplitMix64).
///
/// A stream depends only on the seed and its names, so adding a node or removing a step reshuffles nothing
/// else. The generator and the distributions are ours because the standard library's may change.
public struct RandomStream: Sendable {
    @usableFromInline var state: UInt64

    @usableFromInline package init(seed: UInt64) { state = seed }

    /// An independent stream for one purpose. This one does not advance.
    @usableFromInline package func named(_ name: String) -> RandomStream { derived(from: Fingerprint(name).value, 1) }

    /// An independent stream for one of many members.
    @usableFromInline package func numbered(_ number: Int) -> RandomStream {
        derived(from: UInt64(truncatingIfNeeded: number), 2)
    }

    private func derived(from key: UInt64, _ kind: UInt64) -> RandomStream {
        var fingerprint = Fingerprint()
        fingerprint.add(state, kind)
        fingerprint.add(key, kind)
        var mixer = RandomStream(seed: fingerprint.value)
        return RandomStream(seed: mixer.next())
    }

    @inlinable package mutating func next() -> UInt64 {
        state &+= 0x9e37_79b9_7f4a_7c15
        var mixed = (state ^ state >> 30) &* 0xbf58_476d_1ce4_e5b9
        mixed = (mixed ^ mixed >> 27) &* 0x94d0_49bb_1331_11eb
        return mixed ^ mixed >> 31
    }

    /// Uniform in `0..<bound`.
    @inlinable public mutating func integer(below bound: Int) -> Int {
        Int(next().multipliedFullWidth(by: UInt64(bound)).high)
    }

    /// Uniform in `0..<1`.
    @inlinable public mutating func fraction() -> Double { Double(next() >> 11) * 0x1p-53 }

    /// Uniform in `0..<bound`, to the nanosecond.
    public mutating func interval(below bound: Interval) -> Interval {
        Interval(nanoseconds: integer(below: bound.nanoseconds))
    }

    /// True with this probability.
    public mutating func chance(_ probability: Double) -> Bool { fraction() < probability }

    @usableFromInline package mutating func exponential(mean: Interval) -> Interval {
        Interval(seconds: -(1 - fraction()).logarithm * mean.seconds)
    }

    @usableFromInline package mutating func bytes(_ count: Int) -> [UInt8] {
        (0..<count).map { _ in UInt8(next() >> 56) }
    }

    /// From the standard normal distribution, by Marsaglia's polar method.
    package mutating func normal() -> Double {
        let (x, y) = pairInDisc()
        let square = x * x + y * y
        return x * (-2 * square.logarithm / square).squareRoot()
    }

    /// In `0..<bound`, where the odds of `k` go with `(k + 1)` to the power of minus `exponent`.
    package mutating func zipf(below bound: Int, exponent: Double) -> Int {
        // Draws under the curve that is 1 up to 1 and a power from there on, and keeps what is also under the steps.
        let (count, rise) = (Double(bound), 1 - exponent)
        let isHarmonic = rise.magnitude < 1e-6
        let tail = isHarmonic ? count.logarithm : (count.raised(to: rise) - 1) / rise
        while true {
            let area = fraction() * (1 + tail) - 1
            guard area > 0 else { return 0 }
            let place = isHarmonic ? area.exponential : (1 + area * rise).raised(to: 1 / rise)
            let rank = min(place.rounded(.down), count - 1)
            if chance((place / (rank + 1)).raised(to: exponent)) { return Int(rank) }
        }
    }

    /// Uniform within a radius of one, but never the centre.
    package mutating func pairInDisc() -> (x: Double, y: Double) {
        while true {
            let x = 2 * fraction() - 1
            let y = 2 * fraction() - 1
            let square = x * x + y * y
            if square < 1, square > 0 { return (x, y) }
        }
    }
}
