#include "client-c/src/host/files.h"
#include "client-c/src/host/modes.h"

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <direct.h>
#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <windows.h>

struct saveslot_file_lock {
    HANDLE file;
};

static wchar_t *widen(const char *text)
{
    int count = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    if (count == 0) {
        errno = EILSEQ;
        return NULL;
    }
    wchar_t *wide = calloc((size_t)count, sizeof *wide);
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, count);
    return wide;
}

struct saveslot_file_lock *saveslot_file_lock(const char *path)
{
    wchar_t *wide = widen(path);
    struct saveslot_file_lock *lock = wide ? malloc(sizeof *lock) : NULL;
    if (lock)
        lock->file =
            CreateFileW(wide, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    if (lock && lock->file == INVALID_HANDLE_VALUE) {
        errno = GetLastError() == ERROR_SHARING_VIOLATION ? EBUSY : EACCES;
        free(lock);
        lock = NULL;
    }
    free(wide);
    return lock;
}

void saveslot_file_unlock(struct saveslot_file_lock *lock)
{
    if (lock)
        CloseHandle(lock->file);
    free(lock);
}

FILE *saveslot_file_open(const char *path, const char *mode)
{
    wchar_t *wide_path = widen(path);
    wchar_t *wide_mode = widen(mode);
    FILE *file = wide_path && wide_mode ? _wfopen(wide_path, wide_mode) : NULL;
    free(wide_path);
    free(wide_mode);
    return file;
}

FILE *saveslot_file_temporary(const char *ignored)
{
    (void)ignored;
    /* tmpfile() writes in the drive's root, which takes an administrator. */
    wchar_t folder[MAX_PATH + 1], path[MAX_PATH + 1];
    if (GetTempPathW(MAX_PATH + 1, folder) && GetTempFileNameW(folder, L"sav", 0, path))
        return _wfopen(path, L"w+bD");
    errno = EACCES;
    return NULL;
}

bool saveslot_file_seek(FILE *file, uint64_t offset)
{
    return _fseeki64(file, (int64_t)offset, SEEK_SET) == 0;
}

bool saveslot_file_size(FILE *file, uint64_t *size)
{
    struct _stat64 facts;
    if (_fstat64(_fileno(file), &facts) != 0)
        return false;
    *size = (uint64_t)facts.st_size;
    return saveslot_is_regular(facts.st_mode);
}

void saveslot_file_begin_flush(FILE *file)
{
    (void)file;
}

bool saveslot_file_flush(FILE *file)
{
    return fflush(file) == 0 && _commit(_fileno(file)) == 0;
}

bool saveslot_file_remove(const char *path)
{
    wchar_t *wide = widen(path);
    bool removed = wide && _wremove(wide) == 0;
    free(wide);
    return removed;
}

bool saveslot_file_replace(const char *from, const char *to)
{
    wchar_t *wide_from = widen(from);
    wchar_t *wide_to = widen(to);
    bool moved =
        wide_from && wide_to &&
        MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
    if (!moved && wide_from && wide_to)
        errno = GetLastError() == ERROR_FILE_NOT_FOUND ? ENOENT : EACCES;
    free(wide_from);
    free(wide_to);
    return moved;
}

bool saveslot_make_folder(const char *path)
{
    wchar_t *wide = widen(path);
    bool made = wide && (_wmkdir(wide) == 0 || errno == EEXIST);
    free(wide);
    return made;
}

#endif
