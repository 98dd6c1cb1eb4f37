// SquallCompare says what changed between two reports, and whether that is more than noise.
//
// `ComparedResult` reads the runs or the points of one report. `ResultDiff` finds their counterparts in the other by
// `Pairing`, and weighs each `Change` against the spread over seeds and the user's tolerances.
