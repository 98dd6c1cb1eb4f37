import SquallCore

/// How the Bluetooth LE radios of a world behave.
package struct Bluetooth: Sendable {
    package var advertisingInterval: Interval = .milliseconds(250)
    package var scanWindow: Interval = .milliseconds(183)
    package var scanInterval: Interval = .milliseconds(730)
    /// From a sighting until the link can be used.
    package var setupTime: Interval = .seconds(1)
    package var connectionInterval: Interval = .milliseconds(30)
    package var supervisionTimeout: Interval = .seconds(6)
    package var mtu: Int = 185
    /// The most that one packet of the link layer carries.
    package var packetSize: Int = 251
    package var packetsPerEvent: Int = 4
    package var linkLimit: Int = 7
    package var loss: Double = 0
    /// In watts.
    package var transmitPower: Double = 0.03
    package var receivePower: Double = 0.03

    package init() {}
}
