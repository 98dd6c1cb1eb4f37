// SquallRunner carries out one run of a `Plan`, and writes its files.
//
// Start at `Run`. Its loop has the simulator advance to the next step of the Timeline/, and gives the records to the
// analysis and to each `RunListener`. With a `RunBridge`, the run keeps to the wall clock.
//
// Files/ records captures and traces, and writes reports to a folder in which it replaces only its own files. Story/
// plays a run again to tell what led to a failure.
