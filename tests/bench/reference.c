#include "tests/bench/reference.h"

#include "tests/bench/bench.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Returns a path by which a child process can open the stream. */
static char *fill(FILE *stream, const struct corpus_file *file)
{
    if (!stream || fwrite(file->bytes, 1, file->size, stream) != file->size || fflush(stream) != 0)
        die("cannot write a temporary file");
    return text_of("/proc/self/fd/%d", fileno(stream));
}

static size_t run_zstd(const char *path, const char *patch_flag)
{
    FILE *output = tmpfile();
    if (!output)
        die("cannot write a temporary file");
    pid_t pid = fork();
    if (pid == 0) {
        dup2(fileno(output), STDOUT_FILENO);
        execlp("zstd", "zstd", "-3", "-qq", "--force", "--stdout", path, patch_flag, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    int status;
    struct stat written;
    if (waitpid(pid, &status, 0) < 0 || status != 0 || fstat(fileno(output), &written) != 0)
        die("the zstd program failed, or is not installed");
    fclose(output);
    return (size_t)written.st_size;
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
