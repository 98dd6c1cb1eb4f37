#include "page.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

// Each file may use what those before it declare.
static const unsigned char script[] = {
#embed "Script/dom.js" suffix(,)
#embed "Script/units.js" suffix(,)
#embed "Script/widgets.js" suffix(,)
#embed "Script/scales.js" suffix(,)
#embed "Script/plot.js" suffix(,)
#embed "Script/faults.js" suffix(,)
#embed "Script/series.js" suffix(,)
#embed "Script/distributions.js" suffix(,)
#embed "Script/sequence.js" suffix(,)
#embed "Script/map.js" suffix(,)
#embed "Script/rules.js" suffix(,)
#embed "Script/assumptions.js" suffix(,)
#embed "Script/run.js" suffix(,)
#embed "Script/exploration.js" suffix(,)
#embed "Script/curves.js" suffix(,)
#embed "Script/sweep.js" suffix(,)
#embed "Script/main.js" suffix(,)
    0};

static const unsigned char styles[] = {
#embed "Styles/theme.css" suffix(,)
#embed "Styles/layout.css" suffix(,)
#embed "Styles/charts.css" suffix(,)
    0};

const char *squall_page_script(void) { return (const char *)script; }
const char *squall_page_styles(void) { return (const char *)styles; }
