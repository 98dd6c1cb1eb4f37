/// By their series, because C libraries disagree in the last bit.
extension Double {
    private static var logarithmOfTwo: Double { 0.693_147_180_559_945_3 }
    private static var logarithmOfTen: Double { 2.302_585_092_994_046 }

    /// The natural one.
    package var logarithm: Double {
        let ratio = (significand - 1) / (significand + 1)
        var sum = 0.0
        for odd in stride(from: 35.0, through: 1, by: -2) { sum = sum * ratio * ratio + 1 / odd }
        return 2 * ratio * sum + Double(exponent) * Self.logarithmOfTwo
    }

    package var decimalLogarithm: Double { logarithm / Self.logarithmOfTen }

    /// Ten to this power.
    package var powerOfTen: Double { (self * Self.logarithmOfTen).exponential }

    /// Of a number above zero.
    package func raised(to power: Double) -> Double { (logarithm * power).exponential }

    /// Euler's number to this power.
    package var exponential: Double {
        let binary = Swift.max(-1000, Swift.min(1000, self / Self.logarithmOfTwo))
        let (whole, rest) = (binary.rounded(), (binary - binary.rounded()) * Self.logarithmOfTwo)
        var sum = 1.0
        for term in stride(from: 14.0, through: 1, by: -1) { sum = 1 + sum * rest / term }
        return Double(sign: .plus, exponent: Int(whole), significand: sum)
    }
}
