/* Made-up playthroughs: worlds of units written as text, a few of which act between saves. */
#include "tests/bench/bench.h"
#include "tests/bench/corpus.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    SAVES = 10,
    ACTING_PERCENT = 8
};

static const struct world {
    const char *name;
    size_t files;
    unsigned units_per_file;
} worlds[] = {
    {"generated-file", 1, 4000},
    {"generated-folder", 12, 100},
};

static void write_unit(FILE *stream, unsigned short id, unsigned short last_acted)
{
    static const char *const kinds[] = {"archer", "miner", "cart", "wolf", "tower", "merchant"};
    unsigned short state[3] = {id, last_acted, 1};
    nrand48(state);
    fprintf(stream, "unit\n{\n\tid = %u\n\tkind = %s\n", id, kinds[id % COUNT(kinds)]);
    fprintf(stream, "\tx = %.5f\n", erand48(state) * 4096);
    fprintf(stream, "\ty = %.5f\n", erand48(state) * 4096);
    fprintf(stream, "\thealth = %ld\n\tlast_acted = %u\n}\n", nrand48(state) % 100, last_acted);
}

static unsigned short last_acted(unsigned short id, unsigned short turn)
{
    unsigned short state[3] = {id, id, id};
    unsigned short last = 0;
    for (unsigned short earlier = 1; earlier <= turn; earlier++)
        if (nrand48(state) % 100 < ACTING_PERCENT)
            last = earlier;
    return last;
}

static struct corpus_file generate_file(const struct world *world, size_t index, size_t turn)
{
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    if (!stream)
        die("out of memory");
    for (unsigned unit = 0; unit < world->units_per_file; unit++) {
        unsigned short id = (unsigned short)(index * world->units_per_file + unit);
        write_unit(stream, id, last_acted(id, (unsigned short)turn));
    }
    fclose(stream);
    char *path = world->files == 1 ? text_of("save") : text_of("region/%02zu.txt", index);
    return (struct corpus_file){path, (unsigned char *)text, size};
}

struct corpus corpus_generate(void)
{
    struct corpus corpus = {0};
    for (const struct world *world = worlds; world < worlds + COUNT(worlds); world++) {
        struct corpus_sequence *sequence = corpus_add_sequence(&corpus, text_of("%s", world->name));
        for (size_t turn = 0; turn < SAVES; turn++) {
            struct corpus_save *save = corpus_add_save(sequence);
            for (size_t index = 0; index < world->files; index++)
                corpus_add_file(save, generate_file(world, index, turn));
        }
    }
    return corpus;
}
