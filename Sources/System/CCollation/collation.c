#include "collation.h"

#include <unicode/ucol.h>

squall_collator *squall_open_collator(void) {
    UErrorCode status = U_ZERO_ERROR;
    UCollator *collator = ucol_open("", &status);
    return U_SUCCESS(status) ? (squall_collator *)collator : NULL;
}

int32_t squall_sort_key(
    const squall_collator *collator, const uint16_t *text, int32_t length, uint8_t *key, int32_t capacity) {
    return ucol_getSortKey((const UCollator *)collator, text, length, key, capacity);
}
