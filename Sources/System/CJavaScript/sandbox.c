#include "javascript.h"

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char script[] = {
#embed "sandbox.js" suffix(,)
    0};

const char *squall_js_sandbox(void) { return (const char *)script; }
