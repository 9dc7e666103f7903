#include "client-c/src/engine/store/backup.h"

#include "client-c/src/engine/store/folder.h"

enum {
    MAX_BACKUP_BYTES = 1 << 20
};

void saveslot_backup_accounts(struct task *task)
{
    struct value json = QUERY_VALUE(
        task, "SELECT json_object('game', game, 'seal', seal, 'account', account, 'accounts',"
              "  (SELECT json_group_array(json_array(id, player_id, username, device_key,"
              " registered))"
              "   FROM accounts)) FROM store");
    if (!json.text)
        return;
    saveslot_folder_write(task, "accounts.new", json.text);
    saveslot_folder_rename(task, "accounts.new", "accounts.json");
}

void saveslot_backup_restore(struct task *task)
{
    FILE *file = saveslot_folder_read(task, "accounts.json");
    if (!file)
        return;
    char *json = saveslot_task_allocate(task, MAX_BACKUP_BYTES + 1, 1);
    bool has_text = json && fread(json, 1, MAX_BACKUP_BYTES, file) > 0;
    fclose(file);
    if (!has_text || !QUERY_VALUE(task, "SELECT json_valid(?)", SQL_TEXT(json)).integer)
        return;
    QUERY(
        task,
        "INSERT OR IGNORE INTO store (id, game, seal, account) VALUES (1,"
        "  json_extract(?1, '$.game'), json_extract(?1, '$.seal'), json_extract(?1, '$.account'))",
        SQL_TEXT(json));
    QUERY(task,
          "INSERT OR IGNORE INTO accounts"
          "    (id, player_id, username, device_key, registered, unexpected)"
          "  SELECT json_extract(value, '$[0]'), json_extract(value, '$[1]'),"
          "    json_extract(value, '$[2]'), json_extract(value, '$[3]'),"
          "    json_extract(value, '$[4]') IS 1, json_extract(value, '$[1]') IS NULL"
          "  FROM json_each(?, '$.accounts')",
          SQL_TEXT(json));
}
