#define _GNU_SOURCE
#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

// Not posix_fallocate, which writes to every page where the file system has no such call.
void squall_reserve_room(FILE *stream, size_t length) {
    int saved = errno;
    (void)fallocate(fileno(stream), FALLOC_FL_KEEP_SIZE, ftello(stream), (off_t)length);
    errno = saved;
}

void squall_release_room(FILE *stream) {
    int saved = errno;
    if (fflush(stream) == 0) (void)!ftruncate(fileno(stream), ftello(stream));
    errno = saved;
}
