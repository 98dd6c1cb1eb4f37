#ifndef SQUALL_JAVASCRIPT_H
#define SQUALL_JAVASCRIPT_H

#include <stddef.h>
#include <stdint.h>

// One JavaScript function from text to text, in a Duktape heap of its own. Duktape throws by longjmp, which must never
// cross Swift's frames, so every call into it is made here.
typedef struct squall_js squall_js;

typedef enum __attribute__((enum_extensibility(closed))) {
    squall_js_returned,
    squall_js_threw,
    // The watchdog cut it short. Every later call ends so too, at once.
    squall_js_hung,
} squall_js_ending;

// The text is the value or the error, and lasts until the next call.
typedef struct {
    squall_js_ending ending;
    const uint8_t *text;
    size_t length;
} squall_js_result;

// Each call may take so many seconds of CPU time. Null if the memory is too little for a heap.
squall_js *squall_js_open(size_t memory_limit, int seconds_limit);
void squall_js_close(squall_js *js);

// The first text is a program whose value is the function. Each later one is that function's argument.
squall_js_result squall_js_run(squall_js *js, const uint8_t *text, size_t length);

// The text of sandbox.js, which is part of the program.
const char *squall_js_sandbox(void);

#endif
