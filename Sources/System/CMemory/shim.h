#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

// Only advice: where the kernel declines, the memory works as before.
static inline void squall_prefer_huge_pages(const void *start, size_t length) {
    uintptr_t page = (uintptr_t)start & ~(uintptr_t)4095;
    madvise((void *)page, length + ((uintptr_t)start - page), MADV_HUGEPAGE);
}
