/* The sync tests wrap time() to set a device's clock. MinGW turns it into a call of _time64(). */
#include <time.h>

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
time_t __wrap_time(time_t *now);
extern time_t (*__real___imp__time64)(time_t *now);

time_t (*__wrap___imp__time64)(time_t *now) = __wrap_time;

time_t __real_time(time_t *now)
{
    return __real___imp__time64(now);
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
