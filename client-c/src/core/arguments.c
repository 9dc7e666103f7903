#include "client-c/src/core/arguments.h"

#include "client-c/src/core/client.h"
#include "common/names.h"

#include <errno.h>
#include <string.h>

json_t *saveslot_put(saveslot_client *client, json_t *object, const char *key, json_t *value)
{
    if (json_object_set_new(object, key, value) == 0)
        return value;
    saveslot_no_memory(client);
    return NULL;
}

json_t *saveslot_append(saveslot_client *client, json_t *array, json_t *value)
{
    if (json_array_append_new(array, value) == 0)
        return value;
    saveslot_no_memory(client);
    return NULL;
}

static json_t *text_argument(saveslot_client *client, const char *name, const char *text)
{
    if (!text || !saveslot_is_text(text, strlen(text)))
        saveslot_fail(client, SAVESLOT_INVALID, "'%s' is not valid UTF-8 text.", name);
    return json_string(text);
}

void saveslot_put_text(saveslot_client *client, json_t *object, const char *key, const char *text)
{
    if (text)
        saveslot_put(client, object, key, text_argument(client, key, text));
}

void saveslot_put_texts(saveslot_client *client, json_t *object, const char *key,
                        const char *const *texts, size_t count)
{
    json_t *array = count > 0 ? saveslot_put(client, object, key, json_array()) : NULL;
    for (size_t i = 0; i < count; i++)
        saveslot_append(client, array, text_argument(client, key, texts[i]));
}

void saveslot_put_number(saveslot_client *client, json_t *object, const char *key,
                         saveslot_number number)
{
    const char *end = memchr(number.text, '\0', sizeof number.text);
    if (end == number.text)
        return;
    if (end && saveslot_json_is_number(number.text))
        saveslot_put(client, object, key, saveslot_json_from_number(number));
    else
        saveslot_fail(client, SAVESLOT_INVALID, "'%s' must be a number such as 1.5, not '%.*s'.",
                      key, (int)sizeof number.text, number.text);
}

void saveslot_put_flag(saveslot_client *client, json_t *object, const char *key, bool flag)
{
    if (flag)
        saveslot_put(client, object, key, json_true());
}

json_t *saveslot_parse_argument(saveslot_client *client, const char *name, const char *text)
{
    json_t *json = saveslot_json_parse(text, strlen(text));
    if (!json && errno == ENOMEM)
        saveslot_no_memory(client);
    else if (!json_is_object(json))
        saveslot_fail(client, SAVESLOT_INVALID, "'%s' is not a JSON object.", name);
    return json;
}
