// SquallCalibrate finds the `cpu` with which a simulated server has the latencies of a real one.
//
// A `Load` is a scenario with nothing left in it that delays a message but the server. `Calibrator` plays each load
// against the real server and takes its `Timings`. `CostSearch` then simulates the same loads with different `Costs`
// until they give the same timings. Since the simulator is the model, nothing here knows a protocol.
