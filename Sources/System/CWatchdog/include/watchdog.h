#ifndef SQUALL_WATCHDOG_H
#define SQUALL_WATCHDOG_H

#include <stdbool.h>

#include "memory_guard.h"

// Cuts short foreign code that runs for too long. It uses no signal, and its state belongs to the calling thread.

// Returns false if the work took more than so many seconds of CPU time and was cut short. That leaves its data in any
// state. Watched work must not start other watched work.
bool squall_watched(int seconds, void (*work)(void *), void *argument);

// Watched work must call this often. If the work is overdue, it jumps out of it. Outside such work it does nothing.
void squall_watchdog_check(void);

#endif
