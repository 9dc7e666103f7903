/* How much memory the process may use. */
#ifndef SERVER_BASE_MEMORY_H
#define SERVER_BASE_MEMORY_H

#include <stdint.h>

/* The machine's memory, or the cap of a container or a service if that is lower. */
uint64_t memory_limit_bytes(void);

#endif
