// ICU's headers stay out of this one. Foundation has its own copy of them, and Swift refuses a file that sees both.
#include <stdint.h>

typedef struct squall_collator squall_collator;

// The root order, in which composed and decomposed forms are equal. Null if ICU's data is missing.
squall_collator *squall_open_collator(void);

// Returns the whole key's length with its final zero, which may be more than `capacity`.
int32_t squall_sort_key(
    const squall_collator *collator, const uint16_t *text, int32_t length, uint8_t *key, int32_t capacity);
