/* A stand-in for an S3 bucket, which can fail and lie: bucket.js lists its orders. */
#ifndef SAVESLOT_TESTS_BUCKET_H
#define SAVESLOT_TESTS_BUCKET_H

#include "tests/support/data.h"

/* Returns its port. It stands before the server on `upstream_port`, unless that is 0. */
int stand_in_start(int upstream_port);
struct bytes stand_in_order(int port, const char *order);
/* Of its objects, requests or faults. */
long long stand_in_count(int port, const char *what);

#endif
