// Loads a shared library at its first use. That is for those that few runs need and that are slow to load.
//
// A user lists the functions that it calls, in a macro that applies its argument to each name. `SQUALL_POINTER` makes
// a struct of them with the types of the library's own header, and `SQUALL_LOAD_AT_FIRST_USE` fills that in.
#include <pthread.h>

// Each of these two ends the process if it fails, with a message that names what is missing.

// `files` are the names that systems give the library, with spaces between.
void *squall_open_library(const char *files);
void *squall_find_function(void *library, const char *name);

#define SQUALL_POINTER(function) __typeof__(function) *function;

// A header may rename its functions with macros, as ICU's does, so the name is expanded before it is quoted.
#define SQUALL_QUOTED(name) #name
#define SQUALL_FIND(function) found.function = squall_find_function(library, SQUALL_QUOTED(function));

// Defines `type accessor(void)`, once in a file. Packaging/debian reads the section, to depend on these libraries too.
#define SQUALL_LOAD_AT_FIRST_USE(type, accessor, FUNCTIONS, files)                      \
    static type found;                                                                  \
    static void find_functions(void) {                                                  \
        static const char names[] __attribute__((section("squall_libraries"))) = files; \
        void *library = squall_open_library(names);                                     \
        FUNCTIONS(SQUALL_FIND)                                                          \
    }                                                                                   \
    type accessor(void) {                                                               \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                 \
        pthread_once(&once, find_functions);                                            \
        return found;                                                                   \
    }
