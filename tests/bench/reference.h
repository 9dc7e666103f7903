/* The yardstick for deltas and storage: what the zstd program makes of the same files. */
#ifndef BENCH_REFERENCE_H
#define BENCH_REFERENCE_H

#include "tests/bench/corpus.h"

/* The bytes of `zstd -3` for each file, with `--patch-from` where `previous` has the same path.
 * `previous` may be NULL. */
size_t reference_bytes(const struct corpus_save *save, const struct corpus_save *previous);

#endif
