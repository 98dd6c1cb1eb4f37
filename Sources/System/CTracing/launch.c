// All that follows the clone runs in a copy of a process with other threads, so it makes only system calls.

#define _GNU_SOURCE
#include "tracing.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { memory_descriptor = 3, gate_descriptor, kept_descriptors };

static void require(bool condition, enum squall_step step, const struct squall_launch *launch) {
    if (condition) return;
    launch->page->failure = errno;
    launch->page->failed_step = step;
    _exit(127);
}

static void arrange_descriptors(const struct squall_launch *launch) {
    int kept[kept_descriptors] = {launch->input, launch->output, launch->errors, launch->memory, launch->gate};
    // One of them may stand in another's place.
    for (int index = 0; index < kept_descriptors; index++) kept[index] = fcntl(kept[index], F_DUPFD, kept_descriptors);
    for (int index = 0; index < kept_descriptors; index++) dup2(kept[index], index);
    require(syscall(SYS_close_range, kept_descriptors, ~0U, 0) == 0, squall_step_filter, launch);
}

static bool write_file(const char *path, const char *text) {
    int file = open(path, O_WRONLY);
    return file >= 0 && write(file, text, strlen(text)) >= 0 && close(file) == 0;
}

static bool isolate(const struct squall_launch *launch) {
    struct __user_cap_header_struct version = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
    // A process may open the descriptors of another only if that has no more capabilities than itself.
    return write_file("/proc/self/setgroups", "deny") && write_file("/proc/self/uid_map", launch->user_map) &&
           write_file("/proc/self/gid_map", launch->group_map) && mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) == 0 &&
           mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0 &&
           mount(launch->own_files, launch->all_files, NULL, MS_BIND, NULL) == 0 &&
           syscall(SYS_capset, &version, none) == 0;
}

static void set_limit(int resource, rlim_t wanted) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0) return;
    limit.rlim_cur = wanted < limit.rlim_max ? wanted : limit.rlim_max;
    setrlimit(resource, &limit);
}

static void become_program(const struct squall_launch *launch) {
    sigset_t none;
    sigemptyset(&none);
    for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
    close(memory_descriptor);
    close(gate_descriptor);
    setsid();
    umask(022);
    set_limit(RLIMIT_CORE, 0);
    set_limit(RLIMIT_STACK, 8 << 20);
    set_limit(RLIMIT_NOFILE, 16384);
    launch->page->has_random_addresses = personality(ADDR_NO_RANDOMIZE) < 0;
    prctl(PR_SET_TSC, PR_TSC_SIGSEGV);

    struct sock_fprog filter = {launch->filter_size / sizeof(struct sock_filter), (struct sock_filter *)launch->filter};
    require(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &filter) == 0,
            squall_step_filter, launch);
    execve(launch->path, launch->arguments, launch->environment);
    require(false, squall_step_exec, launch);
}

pid_t squall_start(const struct squall_launch *launch) {
    bool isolates = launch->user_map != NULL;
    unsigned long spaces = CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWNS | CLONE_NEWIPC;
    pid_t child = (pid_t)syscall(SYS_clone, isolates ? spaces : 0, 0, 0, 0, 0);
    if (child != 0) return child;

    arrange_descriptors(launch);
    // If Squall has died by now, the gate ends. From here on, the kernel kills what Squall traced when it dies.
    char byte;
    if (read(gate_descriptor, &byte, 1) != 1) _exit(127);
    setsid();
    require(chdir(launch->folder) == 0, squall_step_folder, launch);
    require(!isolates || isolate(launch), squall_step_isolate, launch);
    // Orphans come here, and are gone the moment that they end.
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_IGN);

    pid_t program = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    require(program >= 0, squall_step_exec, launch);
    if (program == 0) become_program(launch);
    for (int descriptor = 0; descriptor < memory_descriptor; descriptor++) close(descriptor);
    for (;;) pause();
}
