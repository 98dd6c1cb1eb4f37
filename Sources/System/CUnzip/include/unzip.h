#ifndef SQUALL_UNZIP_H
#define SQUALL_UNZIP_H

#include <stdio.h>

// A descriptor's bytes, inflated if they are gzip.
typedef struct {
    // Null if there is no memory. Closing it closes the source and the descriptor.
    FILE *stream;
    void *source;
} squall_unzipped;

typedef enum { SQUALL_GZIP_SOUND, SQUALL_GZIP_CUT_SHORT, SQUALL_GZIP_CORRUPT } squall_gzip_state;

squall_unzipped squall_open_unzipped(int descriptor);

// Reads gzip data to its end, where its checksum is. A file that is not gzip is sound.
squall_gzip_state squall_verify_gzip(squall_unzipped file);

#endif
