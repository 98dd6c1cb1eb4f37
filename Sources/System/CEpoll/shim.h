#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdint.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <time.h>

// These need macros and variadic functions, which Swift cannot import.

/// How many written bytes the peer has yet to acknowledge.
static inline int squall_unacknowledged_bytes(int socket) {
    int count = 0;
    ioctl(socket, SIOCOUTQ, &count);
    return count;
}

/// How many segments with data the socket has received.
static inline uint32_t squall_data_segments_received(int socket) {
    // This is `tcpi_data_segs_in`, which lies beyond the end of glibc's copy of `struct tcp_info`.
    enum { field = 38 };
    uint32_t info[field + 1] = {0};
    socklen_t size = sizeof info;
    getsockopt(socket, IPPROTO_TCP, TCP_INFO, info, &size);
    return info[field];
}

static inline void squall_enable_timestamps(int socket) {
    int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof on);
}

/// How many nanoseconds ago the kernel stamped the first unread byte, or -1 if there is none or it has no stamp.
static inline int64_t squall_age_of_unread_data(int socket) {
    // With nothing to read, a peek would use up the socket's pending error.
    int unread = 0;
    if (ioctl(socket, SIOCINQ, &unread) != 0 || unread == 0) return -1;

    char byte;
    struct timespec stamp, now;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof stamp)];
    struct iovec part = {.iov_base = &byte, .iov_len = 1};
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
    struct cmsghdr *header = recvmsg(socket, &message, MSG_PEEK) == 1 ? CMSG_FIRSTHDR(&message) : NULL;
    if (header == NULL || header->cmsg_type != SO_TIMESTAMPNS) return -1;
    memcpy(&stamp, CMSG_DATA(header), sizeof stamp);
    clock_gettime(CLOCK_REALTIME, &now);
    return (now.tv_sec - stamp.tv_sec) * INT64_C(1000000000) + now.tv_nsec - stamp.tv_nsec;
}
