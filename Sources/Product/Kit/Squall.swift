import SquallBridgefy
import SquallConvertigo
import SquallCore
import SquallDataBridges
import SquallEventflit
import SquallMigratoryData

/// The testbed as a whole.
public enum Squall {
    public static let version: String = "0.1.0"

    /// The protocols that come with Squall. This is the only place outside a protocol's module that names it.
    public static let protocols: [ProtocolDescription] = [
        Eventflit.description, DataBridges.description, MigratoryData.description, Convertigo.description,
        Bridgefy.description,
    ]
}
