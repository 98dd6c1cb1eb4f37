#define _GNU_SOURCE
#include "memory_guard.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

// In CPU time, in which a process can fill some tens of megabytes.
enum { period_ns = 20 * 1000 * 1000 };

static size_t page_limit;
static const char *last_words;
static int exit_status, usage;
static struct sigaction earlier[NSIG];

static _Noreturn void give_up(void) {
    (void)!write(STDERR_FILENO, last_words, strlen(last_words));
    _exit(exit_status);
}

// Swift aborts where malloc fails, and C may follow the null pointer. Either way, errno still says why.
static void on_crash(int number, siginfo_t *info, void *context) {
    if (errno == ENOMEM) give_up();
    sigaction(number, &earlier[number], NULL);
    if (earlier[number].sa_flags & SA_SIGINFO) {
        earlier[number].sa_sigaction(number, info, context);
    } else {
        raise(number);
    }
}

// The C library's stream carries only the runtime's own complaints, which come before it aborts.
static ssize_t on_complaint(void *cookie, const char *text, size_t length) {
    if (errno == ENOMEM && memmem(text, length, "memory", 6)) give_up();
    return write(STDERR_FILENO, text, length);
}

// A failure that the program got over leaves ENOMEM in errno too, and a later crash would be blamed on it. A fatal one
// ends the process at once, so a value that two ticks in a row have seen is old.
static int without_stale_failure(int error) {
    static _Thread_local int sightings;
    sightings = error == ENOMEM ? sightings + 1 : 0;
    if (sightings < 2) return error;
    sightings = 0;
    return 0;
}

// The fields are the pages in all, those that are resident, and those of them that files back.
static void on_tick(int number) {
    int saved = errno;
    char text[128];
    size_t pages[3] = {0}, field = 0;
    ssize_t length = pread(usage, text, sizeof text, 0);
    for (ssize_t index = 0; index < length && field < 3; index++) {
        if (text[index] == ' ') {
            field++;
        } else {
            pages[field] = pages[field] * 10 + (text[index] - '0');
        }
    }
    if (pages[1] - pages[2] > page_limit) give_up();
    errno = without_stale_failure(saved);
}

void squall_guard_memory(size_t limit, const char *message, int status) {
    page_limit = limit / sysconf(_SC_PAGESIZE);
    last_words = strdup(message);
    exit_status = status;

    struct sigaction crash = {.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const int crashes[] = {SIGABRT, SIGILL, SIGTRAP, SIGSEGV};
    for (size_t index = 0; index < sizeof crashes / sizeof *crashes; index++) {
        sigaction(crashes[index], &crash, &earlier[crashes[index]]);
    }
    FILE *complaints = fopencookie(NULL, "w", (cookie_io_functions_t){.write = on_complaint});
    if (complaints && setvbuf(complaints, NULL, _IONBF, 0) == 0) stderr = complaints;

    // A timer, since a second thread would make all reference counting atomic.
    usage = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    struct sigaction tick = {.sa_handler = on_tick, .sa_flags = SA_RESTART};
    sigemptyset(&tick.sa_mask);
    sigaction(SIGRTMIN, &tick, NULL);
    timer_t timer;
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGRTMIN};
    struct itimerspec period = {{0, period_ns}, {0, period_ns}};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) == 0) timer_settime(timer, 0, &period, NULL);
    errno = 0;
}
