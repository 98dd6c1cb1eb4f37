#include "loading.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

// That of a command that could not do its work.
enum { exit_status = 2 };

static _Noreturn void give_up(const char *reason) {
    dprintf(STDERR_FILENO, "squall: error: this needs a library that cannot be loaded (%s); install it\n", reason);
    _exit(exit_status);
}

void *squall_open_library(const char *files) {
    char first_failure[512] = "";
    while (*files) {
        char file[NAME_MAX + 1];
        int length = (int)strcspn(files, " ");
        snprintf(file, sizeof file, "%.*s", length, files);
        void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
        if (library) return library;
        if (!*first_failure) snprintf(first_failure, sizeof first_failure, "%s", dlerror());
        files += length + strspn(files + length, " ");
    }
    give_up(first_failure);
}

void *squall_find_function(void *library, const char *name) {
    void *function = dlsym(library, name);
    if (!function) give_up(dlerror());
    return function;
}
