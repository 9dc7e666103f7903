/* The saves to measure with: sequences of successive saves, each of one or more files. */
#ifndef BENCH_CORPUS_H
#define BENCH_CORPUS_H

#include <stddef.h>

struct corpus_file {
    char *path; /* Within the save. A save that is a single file has the path "save". */
    unsigned char *bytes;
    size_t size;
};

struct corpus_save {
    struct corpus_file *files;
    size_t count;
};

struct corpus_sequence {
    char *name;
    struct corpus_save *saves;
    size_t count;
};

struct corpus {
    struct corpus_sequence *sequences;
    size_t count;
};

/* Each folder in `folder` is a sequence. Its entries, files or folders, are saves in name order. */
struct corpus corpus_read(const char *folder);

/* Made-up sequences, the same on every run. */
struct corpus corpus_generate(void);

void corpus_free(struct corpus *corpus);

/* NULL if there is none, or if `save` is NULL. */
const struct corpus_file *corpus_find_file(const struct corpus_save *save, const char *path);

/* Each appends an empty item to its parent, and takes the strings and bytes. */
struct corpus_sequence *corpus_add_sequence(struct corpus *corpus, char *name);
struct corpus_save *corpus_add_save(struct corpus_sequence *sequence);
void corpus_add_file(struct corpus_save *save, struct corpus_file file);

#endif
