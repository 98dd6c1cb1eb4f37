#ifndef SQUALL_UNZIP_H
#define SQUALL_UNZIP_H

#include <stdio.h>

// A stream of the descriptor's bytes, inflated if they are gzip. Closing it closes the descriptor.
FILE *squall_open_unzipped(int descriptor);

#endif
