/* Changing many small files with the tool, while PostgreSQL is far from the server. */
#include "tests/bench/device.h"
#include "tests/bench/program.h"
#include "tests/bench/suites.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sodium.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    FILES = 500,
    FILE_BYTES = 4096,
    ROUND_TRIP_MS = 20
};
#define GOAL_SECONDS 1.0

/* Bytes wait whenever they are the first since the database last spoke. */
static _Noreturn void carry(int near, int far, atomic_long *round_trips)
{
    static char chunk[256 * KIB];
    struct pollfd ends[] = {{near, POLLIN, 0}, {far, POLLIN, 0}};
    for (bool was_answered = true; poll(ends, 2, -1) > 0;) {
        bool is_answer = ends[1].revents;
        ssize_t size = read(ends[is_answer].fd, chunk, sizeof chunk);
        if (size > 0 && was_answered && !is_answer) {
            ++*round_trips;
            usleep(ROUND_TRIP_MS * 1000);
        }
        was_answered = is_answer;
        if (size <= 0 || write(ends[!is_answer].fd, chunk, (size_t)size) != size)
            break;
    }
    _exit(EXIT_SUCCESS);
}

static _Noreturn void relay(int listener, const PGconn *database, atomic_long *round_trips)
{
    struct sockaddr_storage address = {0};
    socklen_t size = sizeof address;
    getpeername(PQsocket(database), (struct sockaddr *)&address, &size);
    /* The private PostgreSQL names its socket by a path that only it can use. */
    if (address.ss_family == AF_UNIX) {
        struct sockaddr_un *local = (struct sockaddr_un *)&address;
        snprintf(local->sun_path, sizeof local->sun_path, "%s/.s.PGSQL.%s", PQhost(database),
                 PQport(database));
        size = sizeof *local;
    }
    for (int near; (near = accept(listener, NULL, NULL)) >= 0; close(near)) {
        if (fork() != 0)
            continue;
        int far = socket(address.ss_family, SOCK_STREAM, 0);
        if (connect(far, (struct sockaddr *)&address, size) != 0)
            _exit(EXIT_FAILURE);
        setsockopt(near, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        setsockopt(far, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
        carry(near, far, round_trips);
    }
    _exit(EXIT_FAILURE);
}

/* A second saveslotd, which reaches the first one's database through the relay. */
struct far_server {
    pid_t relay, pid;
    FILE *output;
    char url[64];
    atomic_long *round_trips;
};

static pid_t fork_child(void)
{
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start a process");
    if (pid == 0) {
        signal(SIGTERM, SIG_DFL);
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    }
    return pid;
}

static struct far_server far_server_start(const struct server *server)
{
    struct far_server far = {.round_trips = mmap(NULL, sizeof(atomic_long), PROT_READ | PROT_WRITE,
                                                 MAP_SHARED | MAP_ANONYMOUS, -1, 0)};
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0), output[2];
    if (far.round_trips == MAP_FAILED || pipe2(output, O_CLOEXEC) != 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 64) != 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        die("cannot start a relay");
    far.relay = fork_child();
    if (far.relay == 0) {
        close(output[1]);
        relay(listener, server->database, far.round_trips);
    }
    close(listener);

    far.pid = fork_child();
    if (far.pid == 0) {
        dup2(output[1], STDOUT_FILENO);
        setenv("PGPASSWORD", PQpass(server->database), 1);
        execl(server->options->saveslotd, server->options->saveslotd, "--listen", "127.0.0.1:0",
              "--jobs", "off", "--database",
              text_of("host=127.0.0.1 port=%d user=%s dbname=%s", ntohs(address.sin_port),
                      PQuser(server->database), PQdb(server->database)),
              (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    close(output[1]);
    far.output = fdopen(output[0], "r");
    for (char line[256]; far.output && fgets(line, sizeof line, far.output);)
        if (sscanf(line, "saveslot is listening on %63s", far.url) == 1)
            return far;
    die("the second saveslotd did not start");
}

static void far_server_stop(const struct far_server *far)
{
    kill(far->pid, SIGTERM);
    waitpid(far->pid, NULL, 0);
    kill(far->relay, SIGTERM);
    waitpid(far->relay, NULL, 0);
    fclose(far->output);
    munmap(far->round_trips, sizeof *far->round_trips);
}

/* They are dated in the past, since the tool waits for a game that may still be writing. */
static void write_files(const char *folder, const unsigned char *bytes, size_t round)
{
    const struct timespec earlier = {time(NULL) - 1000 + (time_t)round, 0};
    mkdir(folder, 0700);
    for (size_t i = 0; i < FILES; i++) {
        char *path = text_of("%s/%03zu.dat", folder, i);
        FILE *file = fopen(path, "wb");
        if (!file || fprintf(file, "%zu", round) < 0 ||
            fwrite(bytes + i * FILE_BYTES, FILE_BYTES, 1, file) != 1 || fclose(file) != 0 ||
            utimensat(AT_FDCWD, path, (struct timespec[]){earlier, earlier}, 0) != 0)
            die("cannot write %s", path);
        free(path);
    }
    utimensat(AT_FDCWD, folder, (struct timespec[]){earlier, earlier}, 0);
}

static double time_command(const struct server *server, const char *command, const char *folder)
{
    char *home = text_of("%s-home", folder);
    setenv("SAVESLOT_HOME", home, 1);
    free(home);
    double start = now_seconds();
    fclose(program_output(
        (const char *const[]){server->options->saveslot, command, "world", folder, NULL}));
    return now_seconds() - start;
}

static bool run_suite(const struct options *options, const struct corpus *corpus)
{
    (void)corpus;
    static const char *const commands[] = {"put", "get"};
    static unsigned char bytes[FILES * FILE_BYTES];
    randombytes_buf(bytes, sizeof bytes);
    struct server server = server_start(options);
    struct far_server far = far_server_start(&server);
    struct device device = device_open(&server, "default");
    setenv("SAVESLOT_SERVER", far.url, 1);
    setenv("SAVESLOT_TOKEN", device.account->token, 1);
    char *folders[] = {text_of("%s/here", server.folder), text_of("%s/there", server.folder)};

    /* The first rounds store the files, and let each worker connect. */
    size_t first = 3, rounds = first + options->pairs;
    double *seconds = allocate(2 * rounds, sizeof *seconds);
    double *trips = allocate(2 * rounds, sizeof *trips);
    for (size_t round = 0; round < rounds; round++) {
        write_files(folders[0], bytes, round);
        for (size_t i = 0; i < 2; i++) {
            *far.round_trips = 0;
            seconds[i * rounds + round] = time_command(&server, commands[i], folders[i]);
            trips[i * rounds + round] = (double)*far.round_trips;
            fprintf(stderr, "  far-database %s %.2f s, %.0f round trips\n", commands[i],
                    seconds[i * rounds + round], trips[i * rounds + round]);
        }
        fclose(program_output((const char *const[]){"diff", "-r", folders[0], folders[1], NULL}));
    }

    printf(
        "| Changing %d files of 4 KiB, with PostgreSQL %d ms away | Seconds | Round trips to it |"
        " Goal |\n|---|--:|--:|---|\n",
        FILES, ROUND_TRIP_MS);
    for (size_t i = 0; i < 2; i++) {
        double median = percentile(seconds + i * rounds + first, options->pairs, 0.5);
        printf("| `saveslot %s` | %.2f | %.0f | %.0f s%s |\n", commands[i], median,
               percentile(trips + i * rounds + first, options->pairs, 0.5), GOAL_SECONDS,
               median > GOAL_SECONDS ? ", missed" : "");
        free(folders[i]);
    }
    puts("");
    free(seconds);
    free(trips);
    device_close(&device);
    far_server_stop(&far);
    server_stop(&server);
    return true;
}

static const char *row_id(size_t index)
{
    return index == 0 ? "far-database" : NULL;
}

const struct suite distance_suite = {row_id, run_suite};
