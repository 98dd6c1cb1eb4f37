// Whatever OpenSSL has deprecated is left undeclared, so that no call of it compiles.
#define OPENSSL_NO_DEPRECATED

#include <openssl/core_names.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/kdf.h>
#include <openssl/ssl.h>

// These are macros, which Swift cannot import.

static inline void squall_configure_context(SSL_CTX *context) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // A write may stop part-way and go on from another buffer, and an idle connection keeps no buffers.
    SSL_CTX_set_mode(
        context, SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    // HTTP and WebSocket mark their own ends, and many peers skip TLS's.
    SSL_CTX_set_options(context, SSL_OP_IGNORE_UNEXPECTED_EOF | SSL_OP_NO_RENEGOTIATION);
}

static inline long squall_set_server_name(SSL *session, const char *name) {
    return SSL_set_tlsext_host_name(session, name);
}

// Runs HKDF's expansion or TLS 1.2's PRF, each of which ignores the other's parameters. Returns 1 if it worked.
static inline int squall_derive(
    const char *function, const char *digest, const void *secret, size_t secret_size, const void *context,
    size_t context_size, unsigned char *output, size_t output_size) {
    int mode = EVP_KDF_HKDF_MODE_EXPAND_ONLY;
    OSSL_PARAM parameters[] = {
        OSSL_PARAM_construct_utf8_string(OSSL_KDF_PARAM_DIGEST, (char *)digest, 0),
        OSSL_PARAM_construct_int(OSSL_KDF_PARAM_MODE, &mode),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_KEY, (void *)secret, secret_size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_INFO, (void *)context, context_size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_SECRET, (void *)secret, secret_size),
        OSSL_PARAM_construct_octet_string(OSSL_KDF_PARAM_SEED, (void *)context, context_size),
        OSSL_PARAM_construct_end(),
    };
    EVP_KDF *kdf = EVP_KDF_fetch(NULL, function, NULL);
    EVP_KDF_CTX *state = EVP_KDF_CTX_new(kdf);
    int result = state ? EVP_KDF_derive(state, output, output_size, parameters) : 0;
    EVP_KDF_CTX_free(state);
    EVP_KDF_free(kdf);
    return result;
}
