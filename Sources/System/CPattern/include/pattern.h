// ICU's regular expressions, over bytes: each byte is one character, as in CouchDB's selectors.
#include <stdint.h>

typedef struct squall_pattern squall_pattern;

typedef enum __attribute__((enum_extensibility(closed))) {
    squall_pattern_absent,
    squall_pattern_found,
    // The search took too many steps or too much memory. Both are counted, so the result is the same on every run.
    squall_pattern_too_costly,
} squall_pattern_result;

// Null if it is malformed. `step_limit` bounds one search, in units of 10,000 steps.
squall_pattern *squall_pattern_open(const uint16_t *source, int32_t length, int32_t step_limit);
void squall_pattern_close(squall_pattern *pattern);

squall_pattern_result squall_pattern_search(squall_pattern *pattern, const uint16_t *text, int32_t length);
