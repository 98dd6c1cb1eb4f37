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

squall_unzipped squall_open_unzipped(int descriptor) {
    gzFile file = gzdopen(descriptor, "rb");
    if (!file) return (squall_unzipped){0};
    gzbuffer(file, 1 << 17);
    cookie_io_functions_t functions = {.read = read_unzipped, .close = close_unzipped};
    return (squall_unzipped){.stream = fopencookie(file, "r", functions), .source = file};
}

squall_gzip_state squall_verify_gzip(squall_unzipped file) {
    if (gzdirect(file.source)) return SQUALL_GZIP_SOUND;
    char rest[1 << 14];
    while (gzread(file.source, rest, sizeof rest) > 0) {}
    int status = Z_OK;
    gzerror(file.source, &status);
    if (status == Z_DATA_ERROR) return SQUALL_GZIP_CORRUPT;
    return status == Z_BUF_ERROR ? SQUALL_GZIP_CUT_SHORT : SQUALL_GZIP_SOUND;
}
