// SquallCore is the vocabulary that every other module shares. It simulates nothing.
//
// A protocol is written against Boundary/ (`Machine`, `Context`, `Event`), Description/ (its roles, options and
// actions), Rules/ (its checker) and Handles/ (its SDK in the library). The parts of the engine talk through Plan/
// (what a scenario asks for), Records/ (what happens in a run) and Outcome/ (what came of it).
//
// Bytes/, Containers/, Quantities/, Radio/, Secrets/ and `RandomStream` are the basic types under all of those. Start
// reading at `Machine`.
