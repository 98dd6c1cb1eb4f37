// SquallWorkers makes many runs side by side, each in a process where a crash or a hang ends only that run.
//
// `WorkerPool` starts this same executable again, and sends each `Worker` a `RunRequest` as a line of JSON. There,
// `WorkerLoop` makes the run and answers with a `RunResult`. A `Supervisor` hears how the work goes and can stop it,
// and a `Shard` is one machine's part of it.
