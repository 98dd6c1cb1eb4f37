// SquallAnalysis turns the records of a run into its `Outcome`.
//
// `Analysis` reads each record once and hands it to Rules/ (the protocols' checkers), Messages/ (what was delivered,
// missed or repeated), Outages/, Metrics/, Expectations/ and Charts/. It knows no simulator, so the records may come
// from a capture as well as from a run.
