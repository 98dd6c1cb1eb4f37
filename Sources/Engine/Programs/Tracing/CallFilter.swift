import CSeccomp
import CTracing
import Glibc
import SquallCore

/// The seccomp filter of every program. It allows the calls that neither wait nor tell of the world outside, and stops
/// the thread at all others.
enum CallFilter {
    private static let harmless: String = """
        mmap munmap mprotect madvise brk mremap msync mincore mlock munlock mlockall munlockall membarrier memfd_create \
        get_mempolicy set_mempolicy mbind pkey_alloc pkey_free pkey_mprotect \
        rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending sigaltstack \
        clone clone3 fork vfork execve execveat arch_prctl set_tid_address set_robust_list pidfd_open \
        getpid gettid getppid getpgid getpgrp getsid setpgid setsid \
        getuid geteuid getresuid getgid getegid getresgid getgroups capget capset personality umask \
        getrlimit setrlimit prlimit64 getpriority setpriority sched_getparam sched_setparam sched_getscheduler \
        sched_setscheduler sched_get_priority_max sched_get_priority_min \
        close close_range dup dup2 dup3 ioctl lseek pread64 preadv pwrite64 pwritev getdents getdents64 \
        access faccessat faccessat2 readlink readlinkat getcwd chdir fchdir statfs fstatfs getxattr lgetxattr fgetxattr \
        listxattr llistxattr flistxattr mkdir mkdirat link linkat symlink symlinkat chmod fchmod fchmodat \
        utime utimes utimensat truncate ftruncate fallocate fadvise64 readahead copy_file_range \
        pipe pipe2 socketpair shutdown eventfd eventfd2 epoll_create epoll_create1 epoll_ctl
        """

    /// Its instructions. Nil if libseccomp cannot make them.
    static let program: Bytes? = {
        guard let filter = seccomp_init(squall_seccomp_trace), let file = Descriptor(squall_make_memory_file()) else {
            return nil
        }
        defer { seccomp_release(filter) }
        func allow(_ name: String, _ conditions: [scmp_arg_cmp] = []) {
            seccomp_rule_add_array(
                filter, squall_seccomp_allow, Int32(number(of: name)), UInt32(conditions.count), conditions)
        }
        for name in harmless.split(separator: " ") { allow(String(name)) }
        for command in [F_DUPFD, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_DUPFD_CLOEXEC] {
            allow("fcntl", [scmp_arg_cmp(arg: 1, op: SCMP_CMP_EQ, datum_a: UInt64(command), datum_b: 0)])
        }
        guard seccomp_export_bpf(filter, file.number) == 0, lseek(file.number, 0, SEEK_SET) == 0 else { return nil }
        return file.read(upTo: 32 << 10)
    }()

    static func number(of name: String) -> Int { Int(seccomp_syscall_resolve_name(name)) }

    static func name(of number: Int) -> String {
        let name = seccomp_syscall_resolve_num_arch(seccomp_arch_native(), Int32(truncatingIfNeeded: number))
        defer { free(name) }
        return name.map { String(cString: $0) } ?? "number \(number)"
    }
}
