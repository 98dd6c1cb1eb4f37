#include <seccomp.h>

// These are macros, which Swift cannot import.

static const uint32_t squall_seccomp_allow = SCMP_ACT_ALLOW;
static const uint32_t squall_seccomp_trace = SCMP_ACT_TRACE(0);
