#define _GNU_SOURCE
#include "tracing.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#ifdef __x86_64__
const bool squall_can_trace = true;
#else
const bool squall_can_trace = false;
#endif

long squall_ptrace(int request, pid_t thread, uintptr_t address, uintptr_t data) {
    return syscall(SYS_ptrace, request, thread, address, data);
}

bool squall_copy(pid_t thread, uintptr_t remote, void *local, size_t size, bool writes) {
    struct iovec here = {local, size}, there = {(void *)remote, size};
    return (writes ? process_vm_writev : process_vm_readv)(thread, &here, 1, &there, 1, 0) == (ssize_t)size;
}

int squall_open_process(pid_t process) { return (int)syscall(SYS_pidfd_open, process, 0); }

int squall_borrow_descriptor(int process, int descriptor) {
    return (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
}

int squall_signal_thread(pid_t process, pid_t thread, int number) { return tgkill(process, thread, number); }

int squall_make_memory_file(void) { return memfd_create("squall", MFD_CLOEXEC); }

int squall_make_pipe(int *ends) { return pipe2(ends, O_CLOEXEC); }

int squall_unread_bytes(int descriptor) {
    int count = 0;
    ioctl(descriptor, FIONREAD, &count);
    return count;
}

void *squall_pin(void) {
    cpu_set_t one, *earlier = malloc(sizeof *earlier);
    int core = sched_getcpu();
    if (earlier == NULL || core < 0 || sched_getaffinity(0, sizeof *earlier, earlier) != 0) {
        free(earlier);
        return NULL;
    }
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
    return earlier;
}

void squall_unpin(void *earlier) {
    if (earlier != NULL) sched_setaffinity(0, sizeof(cpu_set_t), earlier);
    free(earlier);
}

static pthread_rwlock_t descriptors = PTHREAD_RWLOCK_WRITER_NONRECURSIVE_INITIALIZER_NP;

void squall_lock_descriptors(bool is_exclusive) {
    (is_exclusive ? pthread_rwlock_wrlock : pthread_rwlock_rdlock)(&descriptors);
}

void squall_unlock_descriptors(void) { pthread_rwlock_unlock(&descriptors); }

const int squall_empty_path = AT_EMPTY_PATH;

int squall_find_without_links(const char *root, const char *path) {
    int folder = open(root, O_PATH | O_CLOEXEC);
    if (folder < 0) return -1;
    struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_SYMLINKS};
    int file = (int)syscall(SYS_openat2, folder, path, &how, sizeof how);
    close(folder);
    return file;
}
