#ifndef SQUALL_STARTERS_H
#define SQUALL_STARTERS_H

// The text of a file of Starters/, or NULL. They are part of the program, so that `squall new` works anywhere.
const unsigned char *squall_starter(const char *protocol);

#endif
