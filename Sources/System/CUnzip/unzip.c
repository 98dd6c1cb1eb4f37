#define _GNU_SOURCE
#include "unzip.h"

#include <errno.h>
#include <zlib.h>

static ssize_t read_unzipped(void *file, char *buffer, size_t size) {
    int count = gzread(file, buffer, size < 1 << 20 ? (unsigned)size : 1 << 20), status = Z_OK;
    if (count > 0) return count;
    // zlib takes a file that is cut short for one that is still growing.
    gzerror(file, &status);
    if (status == Z_OK) return 0;
    if (status != Z_ERRNO) errno = EBADMSG;
    return -1;
}

static int close_unzipped(void *file) { return gzclose(file) == Z_OK ? 0 : -1; }

bool squall_unzip_was_corrupt(void) { return errno == EBADMSG; }

FILE *squall_open_unzipped(int descriptor) {
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) return NULL;
    gzbuffer(file, 1 << 17);
    return fopencookie(file, "r", (cookie_io_functions_t){.read = read_unzipped, .close = close_unzipped});
}
