// SquallModel holds the values that the parts of the engine pass to each other. No protocol imports it.
//
// Start at `Plan`, in Plan/, which is what a scenario asks for. Radio/ is the ground that its radios move on. Outcome/
// is what came of a run, and Secrets/ masks what must not be told of it. Packets/ carries its packets to a capture.
