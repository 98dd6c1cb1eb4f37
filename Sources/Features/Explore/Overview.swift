// SquallExplore runs a scenario with many seeds and random faults, and shrinks each failure to a short scenario.
//
// Start at `Explorer`. `Search` gives the seeds to the workers, and returns their results in order. For each new
// symptom, `Shrinker` tries the edits in Shrinking/, and keeps those after which the scenario fails in the same way.
