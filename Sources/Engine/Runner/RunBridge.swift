import SquallCore
import SquallModel
import SquallSimulator

/// Joins a run to the real world, which then sets its pace.
package protocol RunBridge: AnyObject {
    /// Asked often. True ends the run as if its time were up.
    var isStopped: () -> Bool { get }
    /// How far the run has fallen behind the wall clock.
    var lag: Interval { get }

    /// Called once, before the run starts.
    func attach(to simulator: inout Simulator)
    /// Hands the run what has happened on the real side.
    func deliver(to simulator: inout Simulator)
    /// Waits until work is `due` or something real happens, and returns the time up to which the run may go.
    func wait(until due: Instant) -> Instant
    /// Called once, at the end. Returns what has gone wrong on the real side, if anything.
    func finish(_ simulator: inout Simulator) -> Outcome.Interruption?
}
