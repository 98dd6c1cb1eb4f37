// SquallReport encodes results as bytes, and leaves it to the runner to write them.
//
// `JSONReport` makes report.json, and the page, the Markdown summary and the CSV tables of charts are drawn from that
// alone. Page/ has the pages: `HTMLReport` wraps what `PageContent` or `ComparisonPage` chooses to show.
// `JUnitReport` makes junit.xml and `TraceEncoder` the lines of a trace. Sweeps/ holds a sweep's result and its
// statistics, which those same formats show.
//
// Whatever reads a report back, to summarise, merge or compare it, gets a `StoredReport`. Only Stored/, Page/ and the
// `+JSON` files know the keys.
