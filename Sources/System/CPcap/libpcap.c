#include "libpcap.h"

// Debian has kept an old name for it.
SQUALL_LOAD_AT_FIRST_USE(squall_pcap_functions, squall_libpcap, SQUALL_PCAP_FUNCTIONS, "libpcap.so.0.8 libpcap.so.1")
