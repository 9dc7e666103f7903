/*
 * The general write's body. The input is a line each of Content-Type and Content-Encoding, then the
 * body. A delta's base is looked up in the database, as a real player's.
 */
#include "common/names.h"
#include "server/api/input/inputs.h"
#include "server/api/input/updates.h"
#include "server/api/transfer/manifest.h"
#include "server/http/multipart.h"
#include "tests/fuzz/served.h"

#define MULTIPART "multipart/form-data; boundary=b\n"
#define PART(name) "\r\n--b\r\nContent-Disposition: form-data; name=" name "\r\n"
#define END "\r\n--b--\r\n"
#define HASH "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

enum {
    OPERATIONS_COLUMN = 2, /* of SQL's `updates` */
    OPERANDS_COLUMN
};

static const char *authorization;

static void prepare(void)
{
    authorization = served_new_player().authorization;
    seed_text(
        "\n\n{'base':'7-9f2c41d0','from':{'slot':'quick','version':5},'resolves':[8,'head']}");
    seed_text("\n\n\xef\xbb\xbf { 'template' : 'island' , 'meta' : {'a\\'':[1.50,'}']} }");
    seed_text("\n\n{'files':[{'path':'a/b','sha256':'" HASH "'},{'path':'a.b','shared':true}]}");
    seed_text("\n\n{'template':'t','label':'3','updates':{'unlock':['x1'],'stats':[{'scope':5,"
              "'name':'-2','add':1.25},{'name':'k','max':-3e2}],'journal':[{'name':'j','entry':'e',"
              "'state':'seen'}]}}");
    seed_text(MULTIPART "\n" PART(
        "'manifest'") "\r\n{'files':[{'path':'w/m','part':'f'},{'path':'x',"
                      "'part':'g','encoding':'zstd'}]}" PART(
                          "f; filename='m'") "\r\none\r\n--bb" PART("g") "Content-Encoding: "
                                                                         "identity\r\n\r\n" END
                                                                         "epilogue");
    struct bytes packed = zstd_pack(bytes_of("{\"template\":\"t\"}"));
    seed_bytes(bytes_join(bytes_of("\nzstd\n"), packed));
    seed_bytes(
        bytes_join(bytes_of(MULTIPART "\n" PART("manifest") "Content-Encoding: zstd\r\n\r\n"),
                   bytes_join(packed, bytes_of(END))));
    seed_bytes(bytes_join(bytes_of("\ndcz\n"), bytes_copy("\x5e\x2a\x4d\x18\x20\0\0\0" HASH, 48)));
}

/* The files can be written to a disk, and each has bytes from inside the body or names some. */
static void check_files(const struct manifest *manifest)
{
    holds((manifest->file_count > 0) + !!manifest->from_version + !!manifest->template == 1);
    holds(manifest->file_count == json_array_size(field_value(&manifest->fields, "files")));
    for (size_t i = 0; i < manifest->file_count; i++) {
        const struct file *file = &manifest->files[i];
        size_t length = strlen(file->path);
        holds(!saveslot_path_fault(file->path, length));
        holds(file->sent.spool ? file->sent.offset + file->sent.size <= file->sent.spool->size
                               : file->has_hash || file->is_shared);
        for (const struct file *later = file + 1; later < manifest->files + manifest->file_count;
             later++) {
            holds(strcmp(file->path, later->path) < 0);
            holds(strncmp(file->path, later->path, length) != 0 || later->path[length] != '/');
        }
    }
}

static bool means(struct request *request, const char *text, const json_t *value)
{
    size_t flags = JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL;
    return json_equal(request_own_json(request, json_loads(text, flags, NULL)), value);
}

/* Text that is cut from the body, to keep its numbers exact, means what jansson read there. */
static void check_exact_text(const struct fields *fields)
{
    struct request *request = fields->request;
    const char *meta = field_json(fields, "meta", 1024);
    holds(!meta || means(request, meta, field_value(fields, "meta")));

    struct db_value updates = updates_of_manifest(fields);
    const struct db_value *columns = updates.data;
    const json_t *stats = json_object_get(field_value(fields, "updates"), "stats");
    for (size_t i = 0; request_ok(request) && i < json_array_size(stats); i++) {
        const struct db_value *operations = columns[OPERATIONS_COLUMN].data;
        const struct db_value *operands = columns[OPERANDS_COLUMN].data;
        holds(means(request, operands[i].data,
                    json_object_get(json_array_get(stats, i), operations[i].data)));
    }
}

/* Any bytes come back whole from a part, unless they hold its delimiter. */
static void check_round_trip(struct bytes content)
{
    static const char opening[] = PART("f") "\r\n";
    struct request request = {0};
    spool_append(&request.body, opening, strlen(opening));
    spool_append(&request.body, content.data, content.size);
    spool_append(&request.body, "\r\n", 2);
    const char *start = request.body.memory.bytes + strlen(opening);
    bool is_ambiguous = memmem(start, content.size + 2, "\r\n--b\r\n", 7) ||
                        memmem(start, content.size + 2, "\r\n--b--", 7);
    spool_append(&request.body, "--b--", 5);
    struct parts parts = multipart_split(&request, "a/b; boundary=b", spool_span(&request.body));
    const struct part *part = multipart_find(parts, "f");
    holds(is_ambiguous || (parts.count == 1 && part && part->bytes.offset == strlen(opening) &&
                           part->bytes.size == content.size));
    served_end(&request);
}

static void check_input(struct bytes input)
{
    struct request request = {0};
    struct worker *worker = served_worker();
    served_begin(&request, "POST", "/v1/slots/a/versions");
    served_header(&request, "Authorization", authorization);
    served_header(&request, "Content-Type", take_line(&input));
    served_header(&request, "Content-Encoding", take_line(&input));
    spool_append(&request.body, input.data, input.size);
    worker->caller = credential_read(&request, &worker->credential);

    struct intake intake = intake_begin(&request, worker);
    struct manifest manifest = manifest_read(&intake);
    precondition(&manifest.fields);
    if (request_ok(&request))
        check_files(&manifest);
    check_exact_text(&manifest.fields);
    intake_end(&intake);
    served_end(&request);
    check_round_trip(input);
}

const struct target manifests = {"manifests", true, 2000, prepare, check_input};
