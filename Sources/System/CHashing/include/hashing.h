// OpenSSL's digests and its HMAC, without the cost of setting them up for each short message.
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum __attribute__((enum_extensibility(closed))) {
    squall_hash_md5,
    squall_hash_sha1,
    squall_hash_sha256,
} squall_hash;

// The protocols prescribe their algorithms, which the system's configuration may forbid. This context has none.
struct ossl_lib_ctx_st *squall_openssl_context(void);

// Of a message in two parts, either of which may be empty. Returns false if OpenSSL fails.
bool squall_digest(
    squall_hash hash, const void *first, size_t first_size, const void *second, size_t second_size, void *digest,
    size_t digest_size);

// These two give a context of HMAC-SHA-256 that is ready for a message, or null if OpenSSL fails.

// The caller frees it.
struct evp_mac_ctx_st *squall_new_hmac(const void *key, size_t key_size);
// It is the thread's own, and has this key until the next call.
struct evp_mac_ctx_st *squall_borrow_hmac(const void *key, size_t key_size);
