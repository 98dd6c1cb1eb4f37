// SquallCore is what a protocol is written against. It simulates nothing, and knows of no scenario or result.
//
// Start at `Machine`, in Boundary/ with its `Context` and `Event`. Description/ lists a protocol's roles, options and
// actions, Rules/ has its checker, and Handles/ its SDK in the library. Nodes/ names the nodes of a run, and Records/
// says what happened to them.
