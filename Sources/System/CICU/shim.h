#include <unicode/ucol.h>

// ICU renames its functions by macros, which Swift does not import.

// The root order, in which composed and decomposed forms are equal. Null if ICU's data is missing.
static inline UCollator *squall_collator(void) {
    UErrorCode status = U_ZERO_ERROR;
    UCollator *collator = ucol_open("", &status);
    return U_SUCCESS(status) ? collator : NULL;
}

// Returns the whole key's length with its final zero, which may be more than `capacity`.
static inline int32_t squall_sort_key(
    const UCollator *collator, const UChar *text, int32_t length, uint8_t *key, int32_t capacity) {
    return ucol_getSortKey(collator, text, length, key, capacity);
}
