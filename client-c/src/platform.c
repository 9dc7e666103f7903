/* The client's only code that differs between POSIX and Windows. Any thread. */
#include "platform.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#ifdef _WIN32
#define WIN32_LEAN_AND_MEAN
#include <direct.h>
#include <io.h>
#include <process.h>
#include <windows.h>
typedef HANDLE native_thread;
typedef SRWLOCK native_mutex;
typedef CONDITION_VARIABLE native_condition;
typedef HANDLE native_file;
typedef struct _stat64 native_facts;
#else
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>
typedef pthread_t native_thread;
typedef pthread_mutex_t native_mutex;
typedef pthread_cond_t native_condition;
typedef int native_file;
typedef struct stat native_facts;
#endif

struct saveslot_thread {
    native_thread native;
    void (*run)(void *);
    void *argument;
};

struct saveslot_monitor {
    native_mutex mutex;
    native_condition condition;
};

struct saveslot_file_lock {
    native_file file;
};

/* The wait until a deadline, cut to what every system call accepts. */
static int64_t remaining_ms(int64_t deadline_ms)
{
    const int64_t day_ms = 86400000;
    int64_t now_ms = saveslot_clock_ms();
    if (deadline_ms <= now_ms)
        return 0;
    return deadline_ms - now_ms < day_ms ? deadline_ms - now_ms : day_ms;
}

#ifdef _WIN32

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

int64_t saveslot_clock_ms(void)
{
    return (int64_t)GetTickCount64();
}

void saveslot_sleep_ms(int64_t ms)
{
    Sleep((DWORD)ms);
}

static unsigned __stdcall thread_main(void *self)
{
    struct saveslot_thread *thread = self;
    thread->run(thread->argument);
    return 0;
}

static bool thread_create(struct saveslot_thread *thread)
{
    thread->native = (HANDLE)_beginthreadex(NULL, 0, thread_main, thread, 0, NULL);
    return thread->native != NULL;
}

static void thread_await(struct saveslot_thread *thread)
{
    WaitForSingleObject(thread->native, INFINITE);
    CloseHandle(thread->native);
}

struct saveslot_monitor *saveslot_monitor_new(void)
{
    /* Zeroed memory is an initialised SRWLOCK and CONDITION_VARIABLE. */
    return calloc(1, sizeof(struct saveslot_monitor));
}

void saveslot_monitor_free(struct saveslot_monitor *monitor)
{
    free(monitor);
}

void saveslot_monitor_enter(struct saveslot_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->mutex);
}

void saveslot_monitor_leave(struct saveslot_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->mutex);
}

void saveslot_monitor_wake_all(struct saveslot_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->condition);
}

void saveslot_monitor_wait(struct saveslot_monitor *monitor, int64_t deadline_ms)
{
    SleepConditionVariableSRW(&monitor->condition, &monitor->mutex,
                              (DWORD)remaining_ms(deadline_ms), 0);
}

static bool open_locked(const char *path, native_file *file)
{
    wchar_t *wide = widen(path);
    if (!wide)
        return false;
    *file = CreateFileW(wide, GENERIC_WRITE, 0, NULL, OPEN_ALWAYS, FILE_ATTRIBUTE_NORMAL, NULL);
    int cause = GetLastError() == ERROR_SHARING_VIOLATION ? EBUSY : EACCES;
    free(wide);
    errno = cause;
    return *file != INVALID_HANDLE_VALUE;
}

static void close_locked(native_file file)
{
    CloseHandle(file);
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

FILE *saveslot_file_temporary(void)
{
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

static bool describe(FILE *file, native_facts *facts)
{
    return _fstat64(_fileno(file), facts) == 0;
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

static const char separators[] = "/\\";

static bool make_folder(const char *path)
{
    wchar_t *wide = widen(path);
    bool made = wide && (_wmkdir(wide) == 0 || errno == EEXIST);
    free(wide);
    return made;
}

#else

static struct timespec timespec_of(int64_t ms)
{
    return (struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000};
}

int64_t saveslot_clock_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void saveslot_sleep_ms(int64_t ms)
{
    struct timespec left = timespec_of(ms);
    while (nanosleep(&left, &left) != 0 && errno == EINTR)
        continue;
}

static void *thread_main(void *self)
{
    struct saveslot_thread *thread = self;
#ifdef SCHED_BATCH
    /* Otherwise Linux lets a woken thread take the core from the game's, which woke it. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
#endif
    thread->run(thread->argument);
    return NULL;
}

static bool thread_create(struct saveslot_thread *thread)
{
    errno = pthread_create(&thread->native, NULL, thread_main, thread);
    return errno == 0;
}

static void thread_await(struct saveslot_thread *thread)
{
    pthread_join(thread->native, NULL);
}

struct saveslot_monitor *saveslot_monitor_new(void)
{
    struct saveslot_monitor *monitor = malloc(sizeof *monitor);
    if (!monitor)
        return NULL;
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->condition, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&monitor->mutex, NULL);
    return monitor;
}

void saveslot_monitor_free(struct saveslot_monitor *monitor)
{
    if (!monitor)
        return;
    pthread_cond_destroy(&monitor->condition);
    pthread_mutex_destroy(&monitor->mutex);
    free(monitor);
}

void saveslot_monitor_enter(struct saveslot_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void saveslot_monitor_leave(struct saveslot_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void saveslot_monitor_wake_all(struct saveslot_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->condition);
}

void saveslot_monitor_wait(struct saveslot_monitor *monitor, int64_t deadline_ms)
{
    struct timespec deadline = timespec_of(saveslot_clock_ms() + remaining_ms(deadline_ms));
    pthread_cond_timedwait(&monitor->condition, &monitor->mutex, &deadline);
}

static bool open_locked(const char *path, native_file *file)
{
    *file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (*file < 0)
        return false;
    if (flock(*file, LOCK_EX | LOCK_NB) == 0)
        return true;
    int cause = errno == EWOULDBLOCK ? EBUSY : errno;
    close(*file);
    errno = cause;
    return false;
}

static void close_locked(native_file file)
{
    close(file);
}

FILE *saveslot_file_open(const char *path, const char *mode)
{
    return fopen(path, mode);
}

FILE *saveslot_file_temporary(void)
{
    /* /tmp is often held in memory, which is what a temporary file is meant to spare. */
    const char *folder = getenv("TMPDIR");
    char *path;
    if (asprintf(&path, "%s/saveslot-XXXXXX", folder && *folder ? folder : "/var/tmp") < 0)
        return NULL;
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor >= 0)
        unlink(path);
    free(path);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w+b");
    if (!file && descriptor >= 0)
        close(descriptor);
    return file;
}

bool saveslot_file_seek(FILE *file, uint64_t offset)
{
    return fseeko(file, (off_t)offset, SEEK_SET) == 0;
}

static bool describe(FILE *file, native_facts *facts)
{
    return fstat(fileno(file), facts) == 0;
}

bool saveslot_file_flush(FILE *file)
{
    return fflush(file) == 0 && fsync(fileno(file)) == 0;
}

bool saveslot_file_remove(const char *path)
{
    return unlink(path) == 0;
}

static bool flush_folder_of(const char *path)
{
    char *copy = strdup(path);
    int folder = copy ? open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(copy);
    if (folder < 0)
        return false;
    bool flushed = fsync(folder) == 0 || errno == EINVAL; /* not every file system can */
    close(folder);
    return flushed;
}

bool saveslot_file_replace(const char *from, const char *to)
{
    struct stat old;
    if (stat(to, &old) == 0)
        chmod(from, old.st_mode & 0777); /* a file system without permissions refuses */
    return rename(from, to) == 0 && flush_folder_of(to);
}

static const char separators[] = "/";

static bool make_folder(const char *path)
{
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

#endif

struct saveslot_thread *saveslot_thread_start(void (*run)(void *), void *argument)
{
    struct saveslot_thread *thread = malloc(sizeof *thread);
    if (!thread)
        return NULL;
    *thread = (struct saveslot_thread){.run = run, .argument = argument};
    if (thread_create(thread))
        return thread;
    free(thread);
    return NULL;
}

void saveslot_thread_join(struct saveslot_thread *thread)
{
    if (thread)
        thread_await(thread);
    free(thread);
}

struct saveslot_file_lock *saveslot_file_lock(const char *path)
{
    struct saveslot_file_lock *lock = malloc(sizeof *lock);
    if (lock && open_locked(path, &lock->file))
        return lock;
    free(lock);
    return NULL;
}

void saveslot_file_unlock(struct saveslot_file_lock *lock)
{
    if (lock)
        close_locked(lock->file);
    free(lock);
}

bool saveslot_file_size(FILE *file, uint64_t *size)
{
    native_facts facts;
    if (!describe(file, &facts))
        return false;
    if ((facts.st_mode & S_IFMT) != S_IFREG) {
        errno = (facts.st_mode & S_IFMT) == S_IFDIR ? EISDIR : EINVAL;
        return false;
    }
    *size = (uint64_t)facts.st_size;
    return true;
}

bool saveslot_make_folders(const char *path)
{
    char *parent = strdup(path);
    if (!parent)
        return false;
    /* A parent may be a drive or a share, which can't be made: only the last step decides. */
    for (char *end = parent; (end = strpbrk(end, separators)) != NULL; end++) {
        char separator = *end;
        *end = '\0';
        make_folder(parent);
        *end = separator;
    }
    free(parent);
    return make_folder(path);
}
