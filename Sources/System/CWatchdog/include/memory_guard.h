// Ends a process that runs out of memory with a message, in place of a stack dump or the kernel's silent kill.
#pragma once
#include <stddef.h>

// From now on, it writes `message` to standard error and exits with `status` once an allocation has failed or more
// than `limit` bytes are resident. It takes over signals and stderr, so it is for a program and never for a library.
void squall_guard_memory(size_t limit, const char *message, int status);
