/* Serves static/ from the server's own binary. Runs on a worker. */
#include "server/console/console.h"

#include "server/http/request.h"

#include <string.h>

/* build.mk lists every file here. */
#ifndef CONSOLE_FILES
#define CONSOLE_FILES ENTRY("index.html")
#endif

/* Path, NUL, text, NUL, and so on, up to an empty path. */
extern const char console_files[];
#define ENTRY(path) ".asciz \"" path "\"\n.incbin \"server/console/static/" path "\"\n.byte 0\n"
__asm__(".pushsection .rodata\nconsole_files:\n" CONSOLE_FILES ".byte 0\n.popsection");

/* Trusted Types with no policy makes the browser refuse any string as markup or script. */
static const char policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'";

static const struct media_type {
    const char *extension;
    const char *name;
} media_types[] = {
    {".html", "text/html; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".svg", "image/svg+xml"},
};

static const char *after(const char *text)
{
    return text + strlen(text) + 1;
}

static const char *file_find(const char *path)
{
    for (const char *entry = console_files; *entry; entry = after(after(entry)))
        if (strcmp(entry, path) == 0)
            return after(entry);
    return NULL;
}

static const char *media_type_of(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof media_types / sizeof *media_types; i++)
        if (strcmp(extension, media_types[i].extension) == 0)
            return media_types[i].name;
    return NULL;
}

void console_file(struct request *request, struct worker *worker)
{
    (void)worker;
    const char *named = request_parameter(request, "path");
    const char *path = named ? named : "index.html";
    const char *type = media_type_of(path);
    const char *text = file_find(path);
    if (!type || !text) {
        request_fail(request, "not_found", "The console has no such file. It starts at /console/.");
        return;
    }
    reply_header(request, "Content-Security-Policy", policy);
    reply_header(request, "Referrer-Policy", "no-referrer");
    reply_with(request, 200, type, text);
}

void console_redirect(struct request *request, struct worker *worker)
{
    (void)worker;
    reply_header(request, "Location", "console/");
    request->reply.status = 308;
}
