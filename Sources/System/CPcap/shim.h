#include <arpa/inet.h>
#include <pcap/pcap.h>
