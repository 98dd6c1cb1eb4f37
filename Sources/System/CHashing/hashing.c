#define OPENSSL_NO_DEPRECATED
#include "hashing.h"

#include <openssl/core_dispatch.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <pthread.h>
#include <string.h>

enum { hash_count = squall_hash_sha256 + 1 };

// A digest as its provider offers it. Through EVP, each message would free the digest's state and allocate another.
typedef struct {
    OSSL_FUNC_digest_newctx_fn *make;
    OSSL_FUNC_digest_init_fn *begin;
    OSSL_FUNC_digest_update_fn *add;
    OSSL_FUNC_digest_final_fn *finish;
    OSSL_FUNC_digest_freectx_fn *discard;
} digest_functions;

// What a thread makes at its first use, and keeps until it ends. Nothing in it passes from one message to the next.
typedef struct {
    void *digests[hash_count];
    EVP_MAC_CTX *hmac;
} workspace;

// These never change once they are set, so all threads share them.
static OSSL_LIB_CTX *library;
static OSSL_PROVIDER *provider;
static digest_functions digests[hash_count];
static pthread_key_t workspace_key;

static _Thread_local workspace own;

static void clear_workspace(void *unused) {
    for (int hash = 0; hash < hash_count; hash++) {
        if (own.digests[hash]) digests[hash].discard(own.digests[hash]);
    }
    EVP_MAC_CTX_free(own.hmac);
    own = (workspace){0};
}

// `names` have colons between them.
static bool is_among(const char *name, const char *names) {
    while (true) {
        size_t length = strcspn(names, ":");
        if (length == strlen(name) && strncmp(names, name, length) == 0) return true;
        if (!names[length]) return false;
        names += length + 1;
    }
}

static digest_functions find_digest(const char *name, const OSSL_ALGORITHM *offer) {
    digest_functions found = {0};
    while (offer->algorithm_names && !is_among(name, offer->algorithm_names)) offer++;
    for (const OSSL_DISPATCH *entry = offer->implementation; entry && entry->function_id; entry++) {
        switch (entry->function_id) {
        case OSSL_FUNC_DIGEST_NEWCTX: found.make = OSSL_FUNC_digest_newctx(entry); break;
        case OSSL_FUNC_DIGEST_INIT: found.begin = OSSL_FUNC_digest_init(entry); break;
        case OSSL_FUNC_DIGEST_UPDATE: found.add = OSSL_FUNC_digest_update(entry); break;
        case OSSL_FUNC_DIGEST_FINAL: found.finish = OSSL_FUNC_digest_final(entry); break;
        case OSSL_FUNC_DIGEST_FREECTX: found.discard = OSSL_FUNC_digest_freectx(entry); break;
        }
    }
    return found;
}

static void set_up(void) {
    static const char *const names[hash_count] = {
        [squall_hash_md5] = OSSL_DIGEST_NAME_MD5,
        [squall_hash_sha1] = OSSL_DIGEST_NAME_SHA1,
        [squall_hash_sha256] = OSSL_DIGEST_NAME_SHA2_256,
    };
    pthread_key_create(&workspace_key, clear_workspace);
    library = OSSL_LIB_CTX_new();
    provider = library ? OSSL_PROVIDER_load(library, "default") : NULL;
    if (!provider) return;
    int is_fleeting = 0;
    const OSSL_ALGORITHM *offers = OSSL_PROVIDER_query_operation(provider, OSSL_OP_DIGEST, &is_fleeting);
    for (int hash = 0; offers && hash < hash_count; hash++) digests[hash] = find_digest(names[hash], offers);
}

OSSL_LIB_CTX *squall_openssl_context(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    return library;
}

// Has the workspace cleared when this thread ends.
static bool claim_workspace(void) { return squall_openssl_context() && pthread_setspecific(workspace_key, &own) == 0; }

bool squall_digest(
    squall_hash hash, const void *first, size_t first_size, const void *second, size_t second_size, void *digest,
    size_t digest_size) {
    const digest_functions *functions = &digests[hash];
    if (!own.digests[hash] && claim_workspace() && functions->make) {
        own.digests[hash] = functions->make(OSSL_PROVIDER_get0_provider_ctx(provider));
    }
    void *state = own.digests[hash];
    size_t length = 0;
    return state && functions->begin(state, NULL) && functions->add(state, first, first_size) &&
           functions->add(state, second, second_size) && functions->finish(state, digest, &length, digest_size);
}

// Given null for a key, OpenSSL would go on with the last one.
static bool set_key(EVP_MAC_CTX *hmac, const void *key, size_t key_size, const OSSL_PARAM *parameters) {
    return EVP_MAC_init(hmac, key ? key : "", key_size, parameters);
}

EVP_MAC_CTX *squall_new_hmac(const void *key, size_t key_size) {
    EVP_MAC *algorithm = EVP_MAC_fetch(squall_openssl_context(), OSSL_MAC_NAME_HMAC, NULL);
    EVP_MAC_CTX *hmac = algorithm ? EVP_MAC_CTX_new(algorithm) : NULL;
    EVP_MAC_free(algorithm);
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, OSSL_DIGEST_NAME_SHA2_256, 0),
        OSSL_PARAM_construct_end(),
    };
    if (hmac && set_key(hmac, key, key_size, parameters)) return hmac;
    EVP_MAC_CTX_free(hmac);
    return NULL;
}

EVP_MAC_CTX *squall_borrow_hmac(const void *key, size_t key_size) {
    if (own.hmac) return set_key(own.hmac, key, key_size, NULL) ? own.hmac : NULL;
    if (claim_workspace()) own.hmac = squall_new_hmac(key, key_size);
    return own.hmac;
}
