#ifndef SQUALL_EMBEDDED_H
#define SQUALL_EMBEDDED_H

#include <stdbool.h>
#include <stddef.h>

// A file of Plugin/ or Profile/. They are part of the program, so that it can install them from anywhere.
typedef struct {
    const char *name;
    bool isOfProfile;
    const unsigned char *bytes;
    size_t count;
} EmbeddedFile;

// NULL after the last.
const EmbeddedFile *squall_embedded_file(size_t index);

#endif
