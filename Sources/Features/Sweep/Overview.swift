// SquallSweep runs a scenario at each point of a grid of values, with several seeds.
//
// `Experiment` checks the grid before anything runs, and `Schedule` says which runs to make next. `Sweeper` has the
// workers make them, and notes each in the `Journal`, so that an interrupted sweep can resume. The result is a `Sweep`,
// which lives in Engine/Report with its statistics.
