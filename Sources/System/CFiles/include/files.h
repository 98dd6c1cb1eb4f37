// What Linux offers for files, and Swift's Glibc does not declare.
#include <stddef.h>
#include <stdio.h>

// Has the file system set room aside for the stream's next so many bytes, which is quicker than finding it page by page
// as they are written. Only advice: where it fails, writing works or fails as before.
void squall_reserve_room(FILE *stream, size_t length);

// Gives back the room beyond what has been written.
void squall_release_room(FILE *stream);
