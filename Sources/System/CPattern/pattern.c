#include "pattern.h"

#include <unicode/uregex.h>

squall_pattern *squall_pattern_open(const uint16_t *source, int32_t length, int32_t step_limit) {
    UErrorCode status = U_ZERO_ERROR;
    // ICU takes an empty pattern only with a final zero.
    URegularExpression *pattern =
        uregex_open(length ? source : u"", length ? length : -1, UREGEX_UNIX_LINES, NULL, &status);
    uregex_setTimeLimit(pattern, step_limit, &status);
    if (U_SUCCESS(status)) return (squall_pattern *)pattern;
    uregex_close(pattern);
    return NULL;
}

void squall_pattern_close(squall_pattern *pattern) { uregex_close((URegularExpression *)pattern); }

squall_pattern_result squall_pattern_search(squall_pattern *pattern, const uint16_t *text, int32_t length) {
    UErrorCode status = U_ZERO_ERROR;
    uregex_setText((URegularExpression *)pattern, length ? text : u"", length, &status);
    UBool is_found = uregex_find((URegularExpression *)pattern, 0, &status);
    return U_FAILURE(status) ? squall_pattern_too_costly : is_found ? squall_pattern_found : squall_pattern_absent;
}
