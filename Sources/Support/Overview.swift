// SquallSupport holds the basic types that every other module builds on. It knows nothing of nodes or protocols.
//
// Bytes/ has `Bytes`, a range of a shared buffer, with the means to write, scan, hash and intern it. Containers/ has the
// tables and queues of the hot path, and Quantities/ has times, sizes and rates. All randomness comes from a
// `RandomStream`.
//
// SquallCore exports this module, so no other has to import it.
