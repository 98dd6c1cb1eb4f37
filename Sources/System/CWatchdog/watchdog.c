#define _GNU_SOURCE
#include "watchdog.h"

#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { TICKS_PER_SECOND = 4 };

static __thread struct {
    timer_t timer;
    bool has_timer;
    bool has_tripped;
    int limit;
    sigjmp_buf way_out;
    volatile sig_atomic_t is_watching;
    volatile sig_atomic_t is_held;
    volatile sig_atomic_t ticks;
} dog;

static void trip_if_overdue(void) {
    if (dog.is_watching && !dog.is_held && dog.ticks > dog.limit) {
        dog.is_watching = false;
        siglongjmp(dog.way_out, 1);
    }
}

static void tick(int signal) {
    (void)signal;
    if (dog.is_watching) dog.ticks++;
    trip_if_overdue();
}

void squall_watchdog_start(int seconds) {
    // The signal stays unblocked in its handler, so that no watched call need save the mask.
    struct sigaction action = {.sa_handler = tick, .sa_flags = SA_RESTART | SA_NODEFER};
    sigaction(SIGVTALRM, &action, NULL);
    // Dispatch's threads start with signals blocked.
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGVTALRM);
    pthread_sigmask(SIG_UNBLOCK, &signals, NULL);

    // CPU time, so that a busy machine fails no run.
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGVTALRM, ._sigev_un._tid = gettid()};
    struct timespec period = {.tv_nsec = 1000000000 / TICKS_PER_SECOND};
    dog.limit = seconds * TICKS_PER_SECOND;
    dog.has_timer = timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &dog.timer) == 0;
    if (dog.has_timer) timer_settime(dog.timer, 0, &(struct itimerspec){period, period}, NULL);
}

void squall_watchdog_stop(void) {
    if (dog.has_timer) timer_delete(dog.timer);
    dog.has_timer = dog.has_tripped = false;
}

bool squall_watched(void (*work)(void *), void *argument) {
    if (dog.has_tripped) return false;
    if (sigsetjmp(dog.way_out, 0)) {
        dog.has_tripped = true;
        return false;
    }
    dog.ticks = 0;
    dog.is_watching = true;
    work(argument);
    dog.is_watching = false;
    return true;
}

void squall_watchdog_hold(bool holds) {
    // The fences keep the holder's own writes inside the hold.
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    dog.is_held = holds;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    trip_if_overdue();
}
