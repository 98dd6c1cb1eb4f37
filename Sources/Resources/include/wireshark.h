#ifndef SQUALL_WIRESHARK_H
#define SQUALL_WIRESHARK_H

#include <stdbool.h>
#include <stddef.h>

// A file of Wireshark/. They are part of the program, so that it can install them from anywhere.
typedef struct {
    const char *name;
    bool isOfProfile;
    const unsigned char *bytes;
    size_t count;
} WiresharkFile;

// NULL after the last.
const WiresharkFile *squall_wireshark_file(size_t index);

#endif
