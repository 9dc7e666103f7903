#include "tests/bench/minio.h"

#include "tests/bench/bench.h"
#include "tests/bench/program.h"

#include <netinet/in.h>
#include <signal.h>
#include <sodium.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    START_SECONDS = 30
};

static unsigned free_port(void)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    if (probe < 0 || bind(probe, (struct sockaddr *)&address, sizeof address) != 0 ||
        getsockname(probe, (struct sockaddr *)&address, &(socklen_t){sizeof address}) != 0)
        die("no port is free on loopback");
    close(probe);
    return ntohs(address.sin_port);
}

static void set_environment(const char *url, const char *secret)
{
    const char *const variables[][2] = {
        {"MINIO_UPDATE", "off"},
        {"MINIO_BROWSER", "off"},
        {"MINIO_CALLHOME_ENABLE", "off"},
        {"MINIO_ROOT_USER", "bench"},
        {"MINIO_ROOT_PASSWORD", secret},
        {"RCLONE_CONFIG", "/dev/null"},
        {"RCLONE_CONFIG_MINIO_TYPE", "s3"},
        {"RCLONE_CONFIG_MINIO_PROVIDER", "Minio"},
        {"RCLONE_CONFIG_MINIO_ENDPOINT", url},
        {"RCLONE_CONFIG_MINIO_ACCESS_KEY_ID", "bench"},
        {"RCLONE_CONFIG_MINIO_SECRET_ACCESS_KEY", secret},
    };
    for (size_t i = 0; i < COUNT(variables); i++)
        setenv(variables[i][0], variables[i][1], 1);
}

static pid_t spawn(const char *program, const char *address, const char *folder)
{
    pid_t pid = fork();
    if (pid < 0)
        die("cannot start %s", program);
    if (pid > 0)
        return pid;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    execl(program, program, "server", "--quiet", "--address", address, "--certs-dir",
          text_of("%s/certificates", folder), text_of("%s/minio", folder), (char *)NULL);
    perror(program);
    _exit(EXIT_FAILURE);
}

static void create_bucket(const struct minio *minio)
{
    CURL *curl = minio_handle(minio);
    curl_easy_setopt(curl, CURLOPT_URL, minio->bucket_url);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_INFILESIZE, 0L);
    for (double end = now_seconds() + START_SECONDS; curl_easy_perform(curl) != CURLE_OK;) {
        if (now_seconds() > end)
            die("MinIO did not start");
        usleep(100000);
    }
    curl_easy_cleanup(curl);
}

struct minio minio_start(const char *tools, const char *folder)
{
    char *program = text_of("%s/bin/minio", tools);
    struct minio minio = {.rclone = text_of("%s/bin/rclone", tools)};
    if (access(program, X_OK) != 0 || access(minio.rclone, X_OK) != 0)
        fclose(program_output((const char *const[]){
            "micromamba", "create", "--quiet", "--yes", "--prefix", tools, "--override-channels",
            "--channel", "conda-forge", "minio-server", "rclone", NULL}));

    unsigned char random[16];
    char secret[2 * sizeof random + 1];
    randombytes_buf(random, sizeof random);
    sodium_bin2hex(secret, sizeof secret, random, sizeof random);
    char *address = text_of("127.0.0.1:%u", free_port());
    char *url = text_of("http://%s", address);
    set_environment(url, secret);
    minio.pid = spawn(program, address, folder);
    minio.bucket_url = text_of("%s/bench", url);
    minio.credentials = text_of("bench:%s", secret);
    create_bucket(&minio);
    free(url);
    free(address);
    free(program);
    return minio;
}

void minio_stop(struct minio *minio)
{
    kill(minio->pid, SIGKILL);
    waitpid(minio->pid, NULL, 0);
    free(minio->bucket_url);
    free(minio->credentials);
    free(minio->rclone);
}

CURL *minio_handle(const struct minio *minio)
{
    static char unsigned_body[] = "x-amz-content-sha256: UNSIGNED-PAYLOAD";
    static struct curl_slist headers = {unsigned_body, NULL};
    CURL *curl = curl_easy_init();
    curl_easy_setopt(curl, CURLOPT_AWS_SIGV4, "aws:amz:us-east-1:s3");
    curl_easy_setopt(curl, CURLOPT_USERPWD, minio->credentials);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, &headers);
    curl_easy_setopt(curl, CURLOPT_PROXY, "");
    curl_easy_setopt(curl, CURLOPT_FAILONERROR, 1L);
    return curl;
}
