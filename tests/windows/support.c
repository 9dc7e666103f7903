/* The parts of tests/support that differ on Windows. Its folders are left to the script. */
#include "tests/support/support.h"

#include "client-c/src/base/paths.h"
#include "client-c/src/host/files.h"
#include "common/buffer.h"
#include "tests/client/between.h"

#include <stdlib.h>
#include <string.h>

struct server *shared_server(void)
{
    static struct server server;
    if (!server.url) {
        server.port = strtol(getenv("TEST_SERVER_PORT"), NULL, 10);
        server.url = textf("http://127.0.0.1:%d", server.port);
    }
    return &server;
}

/* The script has started one for each name. */
const char *nginx_start_tls(const char *name, const char **certificate)
{
    const char *kind = strncmp(name, "IP:", 3) == 0 ? "named" : "misnamed";
    *certificate = textf("%s/certificate.pem", kind);
    return file_read(textf("%s/url", kind)).data;
}

const char *temp_root(void)
{
    /* Tests put paths into JSON as they are. */
    return text_replace(keep(_fullpath(NULL, ".", 0)), "\\", "/");
}

char *temp_folder(void)
{
    char *folder = textf("%s/%s", temp_root(), unique_name());
    require(saveslot_make_folders(folder), "%s can't be made", folder);
    return folder;
}

const char *file_write(const char *path, struct bytes content)
{
    saveslot_make_folders(textf("%.*s", (int)(strrchr(path, '/') - path), path));
    FILE *file = saveslot_file_open(path, "wb");
    require(file && fwrite(content.data, 1, content.size, file) == content.size && !fclose(file),
            "%s can't be written", path);
    return path;
}

struct bytes file_read(const char *path)
{
    FILE *file = saveslot_file_open(path, "rb");
    uint64_t size;
    require(file && saveslot_file_size(file, &size), "%s can't be opened", path);
    struct bytes content = bytes_new(size);
    require(fread(content.data, 1, size, file) == size && !fclose(file), "%s can't be read", path);
    return content;
}

bool file_exists(const char *path)
{
    FILE *file = saveslot_file_open(path, "rb");
    return file && fclose(file) == 0;
}

/* ---- The shims ---- */

struct memstream {
    struct saveslot_buffer buffer;
    char **data;
    size_t *size;
};

size_t memstream_write(const void *bytes, size_t item_size, size_t count, FILE *file)
{
    struct memstream *stream = (void *)file;
    require(saveslot_buffer_add(&stream->buffer, bytes, item_size * count), "out of memory");
    *stream->data = stream->buffer.bytes;
    *stream->size = stream->buffer.size;
    return count;
}

FILE *open_memstream(char **data, size_t *size)
{
    struct memstream *stream = (void *)bytes_new(sizeof *stream).data;
    stream->data = data;
    stream->size = size;
    memstream_write("", 1, 0, (FILE *)stream);
    return (FILE *)stream;
}

void *memmem(const void *bytes, size_t size, const void *part, size_t part_size)
{
    for (size_t at = 0; at + part_size <= size; at++)
        if (memcmp((const char *)bytes + at, part, part_size) == 0)
            return (char *)bytes + at;
    return NULL;
}

char *stpcpy(char *to, const char *from)
{
    return (char *)mempcpy(to, from, strlen(from) + 1) - 1;
}

char *strsep(char **rest, const char *separators)
{
    char *part = *rest, *end = part ? strpbrk(part, separators) : NULL;
    *rest = end ? end + 1 : NULL;
    if (end)
        *end = '\0';
    return part;
}

char *strcasestr(const char *text, const char *part)
{
    for (; *text; text++)
        if (_strnicmp(text, part, strlen(part)) == 0)
            return (char *)text;
    return NULL;
}

/* ---- What only the Linux side can do. These never return, so their types don't matter. ---- */

#define LACKING(name, what)                                         \
    __attribute__((weak)) void lacking_##name(void) __asm__(#name); \
    void lacking_##name(void)                                       \
    {                                                               \
        needs(what);                                                \
    }

LACKING(built, "a Linux program")
LACKING(process_start, "a Linux program")
LACKING(process_wait, "a Linux program")
LACKING(expect_exit_at, "a Linux program")
LACKING(play_until_killed, "a Linux program")
LACKING(relay_start, "a relay")
LACKING(nginx_start, "nginx")
LACKING(server_start_node, "its own server")
LACKING(server_launch, "its own server")
LACKING(server_await, "its own server")
LACKING(server_kill, "its own server")
LACKING(server_restart, "its own server")
LACKING(database_copy, "the database")
LACKING(database_create, "the database")
LACKING(use_own_database, "the database")
LACKING(sql, "the database")
LACKING(sql_number, "the database")
LACKING(server_maintain, "its own server")
LACKING(steam_start, "a stand-in for Steam")
LACKING(steam_add_to, "a stand-in for Steam")
LACKING(steam_ticket, "a stand-in for Steam")
LACKING(steam_ticket_for, "a stand-in for Steam")
