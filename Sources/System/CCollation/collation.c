#include "collation.h"

#include <unicode/ucol.h>

#include "loading.h"

#define FUNCTIONS(apply) apply(ucol_open) apply(ucol_getSortKey)

typedef struct {
    FUNCTIONS(SQUALL_POINTER)
} functions;

SQUALL_LOAD_AT_FIRST_USE(functions, squall_icu_collation, FUNCTIONS, "libicui18n.so." U_ICU_VERSION_SHORT)

squall_collator *squall_open_collator(void) {
    UErrorCode status = U_ZERO_ERROR;
    UCollator *collator = squall_icu_collation().ucol_open("", &status);
    return U_SUCCESS(status) ? (squall_collator *)collator : NULL;
}

int32_t squall_sort_key(
    const squall_collator *collator, const uint16_t *text, int32_t length, uint8_t *key, int32_t capacity) {
    return squall_icu_collation().ucol_getSortKey((const UCollator *)collator, text, length, key, capacity);
}
