// SquallBridgefy models Bridgefy: phones that store, carry and forward each other's messages over Bluetooth.
//
// `Bridgefy.description` lists everything, and is the place to start. Phone/ and `LicenseServer` are the machines.
// Routing/ holds the policies that a phone can follow in place of flooding, Wire/ the packets, whose format is Squall's
// own, and Rules/ the checker. The phone and the checker each keep a `RowTable`.
// Movement and the radio belong to the simulator.
