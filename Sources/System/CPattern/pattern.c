#include "pattern.h"

#include <unicode/uregex.h>

#include "loading.h"

#define FUNCTIONS(apply) \
    apply(uregex_open) apply(uregex_close) apply(uregex_setTimeLimit) apply(uregex_setText) apply(uregex_find)

typedef struct {
    FUNCTIONS(SQUALL_POINTER)
} functions;

SQUALL_LOAD_AT_FIRST_USE(functions, squall_icu_regex, FUNCTIONS, "libicui18n.so." U_ICU_VERSION_SHORT)

squall_pattern *squall_pattern_open(const uint16_t *source, int32_t length, int32_t step_limit) {
    UErrorCode status = U_ZERO_ERROR;
    // ICU takes an empty pattern only with a final zero.
    URegularExpression *pattern =
        squall_icu_regex().uregex_open(length ? source : u"", length ? length : -1, UREGEX_UNIX_LINES, NULL, &status);
    squall_icu_regex().uregex_setTimeLimit(pattern, step_limit, &status);
    if (U_SUCCESS(status)) return (squall_pattern *)pattern;
    squall_icu_regex().uregex_close(pattern);
    return NULL;
}

void squall_pattern_close(squall_pattern *pattern) { squall_icu_regex().uregex_close((URegularExpression *)pattern); }

squall_pattern_result squall_pattern_search(squall_pattern *pattern, const uint16_t *text, int32_t length) {
    UErrorCode status = U_ZERO_ERROR;
    squall_icu_regex().uregex_setText((URegularExpression *)pattern, length ? text : u"", length, &status);
    UBool is_found = squall_icu_regex().uregex_find((URegularExpression *)pattern, 0, &status);
    return U_FAILURE(status) ? squall_pattern_too_costly : is_found ? squall_pattern_found : squall_pattern_absent;
}
