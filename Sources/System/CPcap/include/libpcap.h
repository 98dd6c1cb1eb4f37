// libpcap's types and constants, and the functions of it that Squall calls. It is loaded at the first such call.
#include <arpa/inet.h>
#include <pcap/pcap.h>

#include "loading.h"

#define SQUALL_PCAP_FUNCTIONS(apply)                \
    apply(pcap_close)                               \
    apply(pcap_compile)                             \
    apply(pcap_datalink)                            \
    apply(pcap_datalink_val_to_name)                \
    apply(pcap_fopen_offline_with_tstamp_precision) \
    apply(pcap_freecode)                            \
    apply(pcap_geterr)                              \
    apply(pcap_next_ex)                             \
    apply(pcap_offline_filter)                      \
    apply(pcap_open_dead)

typedef struct {
    SQUALL_PCAP_FUNCTIONS(SQUALL_POINTER)
} squall_pcap_functions;

squall_pcap_functions squall_libpcap(void);
