#include "tests/support/support.h"

#include <errno.h>
#include <net/if.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* Nothing that this program starts can then reach a real provider. */
static void leave_the_network(void)
{
    uid_t user = geteuid();
    gid_t group = getegid();
    require(unshare(user ? CLONE_NEWNET | CLONE_NEWUSER : CLONE_NEWNET) == 0,
            "a network of its own needs root, or user namespaces: %s", strerror(errno));
    if (user) {
        file_write("/proc/self/uid_map", bytes_of(textf("%u %u 1", user, user)));
        file_write("/proc/self/setgroups", bytes_of("deny"));
        file_write("/proc/self/gid_map", bytes_of(textf("%u %u 1", group, group)));
    }
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    int control = socket(AF_INET, SOCK_DGRAM, 0);
    require(ioctl(control, SIOCSIFFLAGS, &loopback) == 0, "raising loopback: %s", strerror(errno));
    close(control);
}

int main(int argc, char **argv)
{
    leave_the_network();
    return run_tests_with_server(argc, argv);
}
