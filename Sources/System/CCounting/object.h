// What the wrappers know of the Swift runtime. They stand aside where glibc cannot say that there is one thread.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#if defined(__GLIBC__) && UINTPTR_MAX == UINT64_MAX
#include <sys/single_threaded.h>
#define WRAPS_RUNTIME

struct object;

typedef __attribute__((swiftcall)) void destructor(__attribute__((swift_context)) struct object *);

// The start of every Swift object, as the toolchain's shims/HeapObject.h and RefCount.h lay it out.
struct object {
    // Its destructor lies two words ahead.
    destructor *const *type;
    // Bits 33 to 62 count the strong references beyond the first. Bit 63 says that the runtime must be asked.
    int64_t counts;
};

// The counts of an object on the heap that has one reference, which is strong.
static const int64_t sole_reference = 3;
static const int64_t being_destroyed = INT64_C(1) << 32;
static const int64_t one_reference = INT64_C(1) << 33;

// Each `__wrap_` function stands in for the runtime's of that name, where the linker is given --wrap for it.
#define REAL __attribute__((weak))
#define WRAPPER __attribute__((used))
#endif
