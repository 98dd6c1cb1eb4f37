// SquallScenario turns a scenario file into a checked `Plan`, or into diagnostics that say what is wrong and where.
//
// Start at `ScenarioLoader`. YAML/ parses the text, and Reading/ checks each key against the protocols' descriptions.
// There `ScenarioReader` hands each section to a reader of its own, such as `NodeReader` or `StepReader`. They all get
// their values from one `ValueReader`, which fills in variables and collects the diagnostics.
//
// Values/ parses units and templates, and Traces/ recorded movement. Chaos/ draws random faults, Review/ warns of
// settings that have no effect, and Secrets/ finds what reports must hide.
//
// Document/ is a scenario that stands alone, and can be edited and written again. Schema/ is the schema for editors.
