#include "tests/bench/corpus.h"

#include "tests/bench/bench.h"

#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    LEVEL_SEQUENCE = 1,
    LEVEL_SAVE = 2
};

struct corpus_sequence *corpus_add_sequence(struct corpus *corpus, char *name)
{
    corpus->sequences = resize(corpus->sequences, corpus->count + 1, sizeof *corpus->sequences);
    struct corpus_sequence *sequence = &corpus->sequences[corpus->count++];
    *sequence = (struct corpus_sequence){0};
    sequence->name = name;
    return sequence;
}

struct corpus_save *corpus_add_save(struct corpus_sequence *sequence)
{
    sequence->saves = resize(sequence->saves, sequence->count + 1, sizeof *sequence->saves);
    sequence->saves[sequence->count] = (struct corpus_save){0};
    return &sequence->saves[sequence->count++];
}

void corpus_add_file(struct corpus_save *save, struct corpus_file file)
{
    save->files = resize(save->files, save->count + 1, sizeof *save->files);
    save->files[save->count++] = file;
}

const struct corpus_file *corpus_find_file(const struct corpus_save *save, const char *path)
{
    for (size_t i = 0; save && i < save->count; i++)
        if (strcmp(save->files[i].path, path) == 0)
            return &save->files[i];
    return NULL;
}

static int by_name(const FTSENT **left, const FTSENT **right)
{
    return strverscmp((*left)->fts_name, (*right)->fts_name);
}

static void add_file(struct corpus_save *save, const FTSENT *entry, const char *path)
{
    size_t size = (size_t)entry->fts_statp->st_size;
    unsigned char *bytes = allocate(size, 1);
    FILE *stream = fopen(entry->fts_path, "rb");
    if (!stream || fread(bytes, 1, size, stream) != size)
        die("cannot read %s", entry->fts_path);
    fclose(stream);
    corpus_add_file(save, (struct corpus_file){text_of("%s", path), bytes, size});
}

struct corpus corpus_read(const char *folder)
{
    char *roots[] = {text_of("%s", folder), NULL};
    FTS *tree = fts_open(roots, FTS_LOGICAL, by_name);
    struct corpus corpus = {0};
    struct corpus_sequence *sequence = NULL;
    struct corpus_save *save = NULL;
    size_t save_path_length = 0;

    for (FTSENT *entry; tree && (entry = fts_read(tree));) {
        bool is_file = entry->fts_info == FTS_F;
        if (entry->fts_errno)
            die("cannot read %s: %s", entry->fts_path, strerror(entry->fts_errno));
        if (entry->fts_level > 0 && entry->fts_level <= LEVEL_SAVE && entry->fts_name[0] == '.') {
            fts_set(tree, entry, FTS_SKIP);
        } else if (entry->fts_level == LEVEL_SEQUENCE && entry->fts_info == FTS_D) {
            sequence = corpus_add_sequence(&corpus, text_of("%s", entry->fts_name));
        } else if (sequence && entry->fts_level == LEVEL_SAVE && entry->fts_info != FTS_DP) {
            save = corpus_add_save(sequence);
            save_path_length = entry->fts_pathlen;
            if (is_file)
                add_file(save, entry, "save");
        } else if (save && entry->fts_level > LEVEL_SAVE && is_file) {
            add_file(save, entry, entry->fts_path + save_path_length + 1);
        }
    }
    if (!save)
        die("%s holds no saves: it needs a folder for each sequence of saves", folder);
    fts_close(tree);
    free(roots[0]);
    return corpus;
}

static void free_save(struct corpus_save *save)
{
    for (size_t i = 0; i < save->count; i++) {
        free(save->files[i].path);
        free(save->files[i].bytes);
    }
    free(save->files);
}

void corpus_free(struct corpus *corpus)
{
    for (size_t i = 0; i < corpus->count; i++) {
        struct corpus_sequence *sequence = &corpus->sequences[i];
        for (size_t j = 0; j < sequence->count; j++)
            free_save(&sequence->saves[j]);
        free(sequence->saves);
        free(sequence->name);
    }
    free(corpus->sequences);
}
