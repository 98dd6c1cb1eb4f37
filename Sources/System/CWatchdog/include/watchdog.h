#ifndef SQUALL_WATCHDOG_H
#define SQUALL_WATCHDOG_H

#include <stdbool.h>

#include "memory_guard.h"

// Cuts short foreign code that cannot be asked to stop. All of its state belongs to the calling thread.

// From now on, one watched call may take so many seconds of CPU time. It takes over SIGVTALRM.
void squall_watchdog_start(int seconds);
void squall_watchdog_stop(void);

// Returns false if the work was cut short, which leaves its data in any state, or if earlier work was.
bool squall_watched(void (*work)(void *), void *argument);

// Watched work is not cut short while it holds the watchdog off, as it must inside malloc.
void squall_watchdog_hold(bool holds);

#endif
