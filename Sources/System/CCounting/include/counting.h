// Counts references without atomic instructions, and reuses small objects' memory, for as long as the process has one thread.
// It has no interface: the Makefile has the linker put it in the place of the Swift runtime's own functions.
