#include "tests/support/support.h"

#include <stdlib.h>
#include <unistd.h>

int nginx_launch(const char *listen_options, const char *directives)
{
    int port;
    close(wire_listen(&port));
    const char *folder = temp_folder();
    const char *settings = file_read("tests/support/nginx.conf").data;
    settings = text_replace(settings, "PROXY_PORT", textf("%d", port));
    settings = text_replace(settings, "SERVER_URL", shared_server()->url);
    settings = text_replace(settings, "LISTEN_OPTIONS", listen_options);
    settings = text_replace(settings, "DIRECTIVES", directives);
    file_write(textf("%s/nginx.conf", folder), bytes_of(settings));
    struct process nginx = process_start(&(struct command){
        .argv = {"nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr"},
        .env = {textf("PATH=%s:/usr/sbin", getenv("PATH"))},
    });
    while (!file_exists(textf("%s/nginx.pid", folder))) {
        require(process_is_running(nginx), "nginx: %s", file_read(nginx.err_path).data);
        sleep_ms(5);
    }
    return port;
}
