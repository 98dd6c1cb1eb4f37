// Duktape, compiled from the source that Debian's duktape-dev installs. Debian's own build cannot be interrupted.
#define DUK_COMPILING_DUKTAPE
#include <../share/duktape/duk_config.h>

#include "watchdog.h"

// The interpreter checks the watchdog after every 262,144 instructions.
#define DUK_USE_INTERRUPT_COUNTER
#define DUK_USE_EXEC_TIMEOUT_CHECK(owner) (squall_watchdog_check(), 0)

// One instruction can take long, so it also checks at each call, at each branch of a regular expression, and whenever
// it compares strings, as a search does at every position.
#define DUK_USE_NATIVE_STACK_CHECK() (squall_watchdog_check(), 0)
#undef DUK_MEMCMP
#define DUK_MEMCMP(a, b, length) (squall_watchdog_check(), memcmp(a, b, length))

// No name is exported, so a host may link a Duktape of its own.
#undef DUK_EXTERNAL_DECL
#undef DUK_EXTERNAL
#define DUK_EXTERNAL_DECL static
#define DUK_EXTERNAL static

#include <../share/duktape/duktape.c>
