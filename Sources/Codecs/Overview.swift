// SquallCodecs turns bytes into messages and back: JSON, XML, HTTP/1.1, multipart forms, WebSocket and Socket.IO. It
// also wraps digests, ciphers, key derivation, web tokens and zlib.
//
// A codec knows nothing of nodes, time or rules. The decoders of streams take bytes in pieces of any size, and resume
// where they stopped.
