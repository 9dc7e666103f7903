/* Every route's handler, by file. Each runs on a worker: it parses, calls SQL, and answers. */
#ifndef SERVER_API_HANDLERS_H
#define SERVER_API_HANDLERS_H

#include "server/api/worker.h"

typedef void handler(struct request *request, struct worker *worker);

handler service_health, service_ready, service_spec;
handler sign_in, sign_up, password_reset;
handler sessions_list, session_delete, pairing_code_create;
handler profile_get, profile_update, profile_delete, credentials_set;
handler slots_list, slot_delete, versions_list, version_get, version_update, templates_list;
handler slot_put, version_post;
handler file_get, files_download;
handler uploads_describe, upload_create, upload_head, upload_patch, upload_delete;
handler game_get, game_put;

#endif
