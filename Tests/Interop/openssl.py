"""Puts conversations into TLS with libssl, in memory. Python's own module has no early data, KeyUpdate or padding."""

import ctypes
from ctypes import byref, c_char_p, c_size_t, c_void_p

from packets import CLIENT, SERVER

LIBRARY = ctypes.CDLL("libssl.so.3")
LOGGER = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
SELECTOR = ctypes.CFUNCTYPE(ctypes.c_int, c_void_p, *[c_void_p] * 3, ctypes.c_uint, c_void_p)
# SSL_CONF_FLAG_FILE, CLIENT, SERVER and CERTIFICATE.
CONFIGURABLE = 0x2E
BUFFER = ctypes.create_string_buffer(1 << 20)


def call(name, *arguments):
    return getattr(LIBRARY, name)(*arguments)


def make(name, *arguments):
    """For a function that returns a pointer."""
    getattr(LIBRARY, name).restype = c_void_p
    return c_void_p(call(name, *arguments))


def context(settings):
    """`settings` are those of SSL_CONF_cmd."""
    made, configuration = make("SSL_CTX_new", make("TLS_method")), make("SSL_CONF_CTX_new")
    call("SSL_CONF_CTX_set_flags", configuration, CONFIGURABLE)
    call("SSL_CONF_CTX_set_ssl_ctx", configuration, made)
    for name, value in settings.items():
        assert call("SSL_CONF_cmd", configuration, name.encode(), str(value).encode()) == 2, name
    return made


class Endpoints:
    """A client and a server. `log` has the lines of the client's key log."""

    def __init__(self, certificate, key, server=(), alpn=None, **settings):
        self.log, own = [], {"Certificate": certificate, "PrivateKey": key, "Options": "-AntiReplay"}
        self.contexts = [context(settings), context(own | settings | dict(server))]
        self.logger = LOGGER(lambda _, line: self.log.append(line.decode()))
        call("SSL_CTX_set_keylog_callback", self.contexts[CLIENT], self.logger)
        call("SSL_CTX_set_max_early_data", self.contexts[SERVER], 1 << 14)
        if alpn:
            offer, self.choice = b"\2h2\x08http/1.1", ctypes.create_string_buffer(alpn)
            self.selector = SELECTOR(self.select)
            call("SSL_CTX_set_alpn_protos", self.contexts[CLIENT], offer, len(offer))
            call("SSL_CTX_set_alpn_select_cb", self.contexts[SERVER], self.selector, None)

    def select(self, _, name, length, *__):
        c_void_p.from_address(name).value = ctypes.addressof(self.choice)
        ctypes.c_ubyte.from_address(length).value = len(self.choice.value)
        return 0


class Connection:
    """`segments` are what has crossed the wire. It may resume an `earlier` connection, with `early` data."""

    def __init__(self, endpoints, earlier=None, early=b"", takes_early=True):
        self.segments, self.ends = [], [make("SSL_new", own) for own in endpoints.contexts]
        for end, role in zip(self.ends, ("connect", "accept")):
            call("SSL_set_bio", end, *(make("BIO_new", make("BIO_s_mem")) for _ in range(2)))
            call(f"SSL_set_{role}_state", end)
        client, server = self.ends
        if earlier:
            call("SSL_set_session", client, make("SSL_get1_session", earlier.ends[CLIENT]))
        if early:
            assert call("SSL_write_early_data", client, early, c_size_t(len(early)), byref(c_size_t())) == 1
            self.send(CLIENT)
        for _ in range(3):
            # 1 is SSL_READ_EARLY_DATA_SUCCESS, and 2 SSL_READ_EARLY_DATA_FINISH.
            while early and takes_early:
                status = call("SSL_read_early_data", server, BUFFER, c_size_t(len(BUFFER)), byref(c_size_t()))
                takes_early = status != 2
                if status != 1:
                    break
            self.send(SERVER)
            call("SSL_do_handshake", client)
            self.send(CLIENT)
            if not (early and takes_early):
                call("SSL_do_handshake", server)
        self.settle()
        assert all(call("SSL_is_init_finished", end) for end in self.ends)
        assert call("SSL_session_reused", client) == bool(earlier)
        self.took_early = call("SSL_get_early_data_status", client) == 2

    def send(self, side):
        count = call("BIO_read", make("SSL_get_wbio", self.ends[side]), BUFFER, len(BUFFER))
        if count > 0:
            self.segments.append((side, BUFFER[:count]))
            call("BIO_write", make("SSL_get_rbio", self.ends[1 - side]), BUFFER, count)
        return count > 0

    def settle(self):
        """Each end reads all that has come, until neither has more to send."""
        while True:
            for end in self.ends:
                while call("SSL_read", end, BUFFER, len(BUFFER)) > 0:
                    pass
            if not self.send(CLIENT) | self.send(SERVER):
                return

    def say(self, conversation):
        for side, data in conversation:
            assert call("SSL_write", self.ends[side], data, len(data)) == len(data)
            self.settle()
        return self

    def do(self, side, function, *arguments):
        """Such as SSL_key_update or SSL_shutdown."""
        assert call(function, self.ends[side], *arguments) >= 0
        call("SSL_do_handshake", self.ends[side])
        self.settle()
        return self
