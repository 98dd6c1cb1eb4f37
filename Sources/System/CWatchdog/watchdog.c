#include "watchdog.h"

#include <setjmp.h>
#include <stdint.h>
#include <time.h>

enum { NANOSECONDS_PER_SECOND = 1000000000 };

// Times are in nanoseconds.
typedef struct {
    jmp_buf way_out;
    int64_t limit;
    int64_t last_tick;
    // In CPU time, so that a busy machine fails no run. It is zero until the first tick.
    int64_t deadline;
} watch;

static _Thread_local watch *current;

static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

bool squall_watched(int seconds, void (*work)(void *), void *argument) {
    watch own = {.limit = (int64_t)seconds * NANOSECONDS_PER_SECOND, .last_tick = read_clock(CLOCK_MONOTONIC_COARSE)};
    if (setjmp(own.way_out)) {
        current = NULL;
        return false;
    }
    current = &own;
    work(argument);
    current = NULL;
    return true;
}

void squall_watchdog_check(void) {
    if (!current) return;
    // Reading the CPU time takes a system call, so it is read only when the coarse clock ticks, every few milliseconds.
    int64_t tick = read_clock(CLOCK_MONOTONIC_COARSE);
    if (tick == current->last_tick) return;
    current->last_tick = tick;
    int64_t used = read_clock(CLOCK_THREAD_CPUTIME_ID);
    if (current->deadline == 0) current->deadline = used + current->limit;
    if (used > current->deadline) longjmp(current->way_out, 1);
}
