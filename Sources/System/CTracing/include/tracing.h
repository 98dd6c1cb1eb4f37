// The parts of running a program under ptrace that Swift cannot do: the code between clone and exec, the vDSO, and
// calls that are variadic or that Glibc's module leaves out.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

// MARK: The page that a program shares with Squall

/// Where each process maps the vDSO, with the shared page right after it.
static const uint64_t squall_vdso_address = 0x6f0000000000;
enum { squall_page_size = 4096 };

struct squall_page {
    /// Nanoseconds since the run began. Each reading through the vDSO adds a microsecond.
    int64_t now;
    /// What to add to that for the wall clock, and for the monotonic one.
    int64_t wall_offset, monotonic_offset;
    /// The vDSO yields when this falls below zero, so that a thread that spins on the clock lets time pass.
    int64_t readings_left;
    /// Why the program could not be started: a `squall_step`, and errno.
    int32_t failed_step, failure;
    /// Set if the system refuses to turn off the randomising of addresses.
    bool has_random_addresses;
};

/// Fills a page with a shared object that stands in for the kernel's vDSO.
void squall_write_vdso(void *page);

// MARK: Starting a program

enum squall_step { squall_step_none, squall_step_folder, squall_step_isolate, squall_step_filter, squall_step_exec };

struct squall_launch {
    const char *path, *folder;
    char *const *arguments, *const *environment;
    int input, output, errors;
    /// The file that holds the vDSO and the page. The node's first process keeps it as its descriptor 3.
    int memory;
    /// The child waits for a byte on this, which says that it is being traced.
    int gate;
    /// With maps, the node gets namespaces of its own, in which `own_files` is mounted on `all_files`.
    const char *user_map, *group_map, *own_files, *all_files;
    const void *filter;
    size_t filter_size;
    struct squall_page *page;
};

/// Starts a process that forks the program, and then does nothing but adopt its orphans. Returns -1 if it cannot.
pid_t squall_start(const struct squall_launch *launch);

// MARK: Tracing

/// False on any processor but x86-64.
extern const bool squall_can_trace;

/// x86-64's `user_regs_struct`.
struct squall_registers {
    uint64_t r15, r14, r13, r12, rbp, rbx, r11, r10, r9, r8, rax, rcx, rdx, rsi, rdi, orig_rax, rip, cs, eflags, rsp, ss,
        fs_base, gs_base, ds, es, fs, gs;
};

long squall_ptrace(int request, pid_t thread, uintptr_t address, uintptr_t data);
/// Returns false unless it copied all the bytes.
bool squall_copy(pid_t thread, uintptr_t remote, void *local, size_t size, bool writes);
int squall_open_process(pid_t process);
int squall_borrow_descriptor(int process, int descriptor);
/// A descriptor that only names the file at `path` under `root`, or -1 if there is none or a symbolic link is on the way.
int squall_find_without_links(const char *root, const char *path);
/// `AT_EMPTY_PATH`, which Swift's Glibc lacks.
extern const int squall_empty_path;
int squall_signal_thread(pid_t process, pid_t thread, int number);
int squall_make_memory_file(void);
int squall_make_pipe(int *ends);
int squall_unread_bytes(int descriptor);

// MARK: Sharing the process

/// Keeps the calling thread, and those that it starts, on the core that it is on, until `squall_unpin`.
void *squall_pin(void);
void squall_unpin(void *earlier);

/// A child holds a copy of every descriptor for a moment, which would put off the end of another run's socket. So
/// programs run under the shared side of one lock, and are started under its exclusive side.
void squall_lock_descriptors(bool is_exclusive);
void squall_unlock_descriptors(void);
