// SquallKit is the library that users import. It exports SquallCore and the protocols too.
//
// A test steers a `World`, or runs a `ScenarioFile`. `Squall.protocols` lists the protocols that come with Squall.
