#include "tests/bench/reference.h"

#include "tests/bench/bench.h"
#include "tests/bench/program.h"

#include <stdio.h>
#include <stdlib.h>

/* Returns a path by which a child process can open the stream. */
static char *fill(FILE *stream, const struct corpus_file *file)
{
    if (!stream || fwrite(file->bytes, 1, file->size, stream) != file->size || fflush(stream) != 0)
        die("cannot write a temporary file");
    return text_of("/proc/self/fd/%d", fileno(stream));
}

static size_t run_zstd(const char *path, const char *patch_flag)
{
    FILE *output = program_output(
        (const char *const[]){"zstd", "-3", "-qq", "--force", "--stdout", path, patch_flag, NULL});
    fseek(output, 0, SEEK_END);
    size_t size = (size_t)ftell(output);
    fclose(output);
    return size;
}

static size_t file_bytes(const struct corpus_file *file, const struct corpus_file *base)
{
    FILE *stream = tmpfile();
    char *path = fill(stream, file);
    size_t bytes;
    if (base) {
        FILE *base_stream = tmpfile();
        char *base_path = fill(base_stream, base);
        char *flag = text_of("--patch-from=%s", base_path);
        bytes = run_zstd(path, flag);
        free(flag);
        free(base_path);
        fclose(base_stream);
    } else {
        bytes = run_zstd(path, NULL);
    }
    free(path);
    fclose(stream);
    return bytes;
}

size_t reference_bytes(const struct corpus_save *save, const struct corpus_save *previous)
{
    size_t bytes = 0;
    for (size_t i = 0; i < save->count; i++)
        bytes += file_bytes(&save->files[i], corpus_find_file(previous, save->files[i].path));
    return bytes;
}
