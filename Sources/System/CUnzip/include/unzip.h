#ifndef SQUALL_UNZIP_H
#define SQUALL_UNZIP_H

#include <stdbool.h>
#include <stdio.h>

// A stream of the descriptor's bytes, inflated if they are gzip. Closing it closes the descriptor.
FILE *squall_open_unzipped(int descriptor);

// Whether the read that has just failed met gzip data that is cut short or corrupt.
bool squall_unzip_was_corrupt(void);

#endif
