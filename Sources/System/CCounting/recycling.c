// Keeps a few freed objects of each size. They stay blocks of malloc, so the runtime may measure or free any of them.
#include "object.h"

#ifdef WRAPS_RUNTIME
#include <malloc.h>
#include <stdlib.h>

enum { bin_count = 64, bin_depth = 128 };

union block {
    struct object object;
    union block *next;
};

// The blocks of bin n hold at least 16 n + 8 bytes, which are the sizes that glibc gives out.
static struct bin {
    union block *first;
    size_t room;
} bins[bin_count];

// glibc's own switch for debugging the heap turns this off, so that such tools see every use after a free.
__attribute__((constructor)) static void open_bins(void) {
    if (getenv("MALLOC_PERTURB_")) return;
    for (int index = 0; index < bin_count; index++) bins[index].room = bin_depth;
}

REAL void *__real_swift_allocObject(destructor *const *type, size_t size, size_t alignment_mask);
REAL void __real_swift_deallocObject(void *object, size_t size, size_t alignment_mask);
REAL void __real_swift_deallocClassInstance(void *object, size_t size, size_t alignment_mask);

WRAPPER void *__wrap_swift_allocObject(destructor *const *type, size_t size, size_t alignment_mask) {
    size_t index = (size + 7) / 16;
    if (!__libc_single_threaded || index >= bin_count || alignment_mask > 15 || !bins[index].first) {
        return __real_swift_allocObject(type, size, alignment_mask);
    }
    union block *block = bins[index].first;
    bins[index] = (struct bin){block->next, bins[index].room + 1};
    block->object = (struct object){type, sole_reference};
    return block;
}

// Returns false if that is for the runtime to do: among threads, or while a weak or unowned reference is left.
static inline bool recycle(union block *block) {
    if (!__libc_single_threaded || block->object.counts != (sole_reference | being_destroyed)) return false;
    // The size that the runtime is told leaves out an array's elements.
    size_t size = malloc_usable_size(block), index = (size - 8) / 16;
    // A string measures its block and takes that for whole words. glibc's always are, but another allocator's may not be.
    if (size % 8 != 0 || index >= bin_count || bins[index].room == 0) return false;
    block->next = bins[index].first;
    bins[index] = (struct bin){block, bins[index].room - 1};
    return true;
}

WRAPPER void __wrap_swift_deallocObject(void *object, size_t size, size_t alignment_mask) {
    if (!recycle(object)) __real_swift_deallocObject(object, size, alignment_mask);
}

WRAPPER void __wrap_swift_deallocClassInstance(void *object, size_t size, size_t alignment_mask) {
    if (!recycle(object)) __real_swift_deallocClassInstance(object, size, alignment_mask);
}
#endif
