#include "counting.h"
#include "object.h"

#ifdef WRAPS_RUNTIME
// Returns false if that is for the runtime to do: among threads, for the last reference, or with a side table.
static inline bool count(struct object *object, int64_t change) {
    // No object lies in the kernel's half of the addresses.
    if ((intptr_t)object <= 0) return true;
    if (__builtin_expect(!__libc_single_threaded, 0)) return false;
    int64_t before = object->counts, amount = change * one_reference;
    bool stays_in_range = change < 0 ? before >= -amount : (uint64_t)before <= (uint64_t)(INT64_MAX - amount);
    // An object that lives for ever, such as the empty array, has all of its low bits set.
    if (__builtin_expect(!stays_in_range, 0)) return before < 0 && (uint32_t)before == UINT32_MAX;
    object->counts = before + amount;
    return true;
}

REAL void *__real_swift_retain(void *object);
REAL void *__real_swift_retain_n(void *object, uint32_t times);
REAL void __real_swift_release(void *object);
REAL void __real_swift_release_n(void *object, uint32_t times);

WRAPPER void *__wrap_swift_retain(void *object) { return count(object, 1) ? object : __real_swift_retain(object); }

WRAPPER void *__wrap_swift_retain_n(void *object, uint32_t times) {
    return count(object, times) ? object : __real_swift_retain_n(object, times);
}

// Out of line, so that the usual release needs no stack frame.
__attribute__((noinline)) static void destroy(struct object *object) {
    object->counts |= being_destroyed;
    object->type[-2](object);
}

WRAPPER void __wrap_swift_release(struct object *object) {
    if (count(object, -1)) return;
    __libc_single_threaded && object->counts == sole_reference ? destroy(object) : __real_swift_release(object);
}

WRAPPER void __wrap_swift_release_n(void *object, uint32_t times) {
    if (!count(object, -(int64_t)times)) __real_swift_release_n(object, times);
}
#endif
