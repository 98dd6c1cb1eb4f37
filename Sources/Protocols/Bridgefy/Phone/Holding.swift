import SquallCore

/// What a phone knows of another phone's copy of one message, in 32 bits.
struct Holding: RowCell {
    enum Standing: UInt8 {
        /// Nothing is known beyond what the message's track lists say.
        case unmet
        case met
        /// It counts among those that the message was sent to.
        case recipient
    }

    static var rowLength: Int { 16 }

    /// The hops left on its best copy, or -1 until it is sure to have one.
    var hopsLeft: Int16 = -1
    /// If only its radio has confirmed that copy: during which launch of its process. A crash may have lost it.
    var launch: UInt8 = 0
    var standing: Standing = .unmet

    var isUnconfirmed: Bool { standing == .recipient && hopsLeft < 0 }

    /// Whether it has a copy, however good.
    func isHeld(during launch: UInt8) -> Bool { hopsLeft >= 0 && (self.launch == 0 || self.launch == launch) }

    /// With a `launch` of zero, the copy is known to be on that phone's disk.
    mutating func learn(hopsLeft: Int, during launch: UInt8) {
        guard hopsLeft > Int(self.hopsLeft) || hopsLeft == Int(self.hopsLeft) && launch == 0 else { return }
        self.hopsLeft = Int16(hopsLeft)
        self.launch = launch
    }
}
