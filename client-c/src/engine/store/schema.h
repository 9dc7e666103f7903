/* The temporary tables of the store. Included by store.c alone. */
#ifndef SAVESLOT_ENGINE_STORE_SCHEMA_H
#define SAVESLOT_ENGINE_STORE_SCHEMA_H

/* What lasts only until the store is closed. */
static const char session_schema[] =
    /*
     * The copy that the game last loaded or saved (0 if it found none, -1 if it hasn't), the last
     * that it saw, and the rev of a save that it was told of before that was downloaded.
     */
    "CREATE TEMP TABLE played (slot TEXT PRIMARY KEY, copy, seen, awaited);"
    "CREATE TEMP TABLE seen_sides (copy INTEGER PRIMARY KEY);"
    /* How many sides of a slot's conflict the game has been told of. */
    "CREATE TEMP TABLE announced (slot INTEGER PRIMARY KEY, sides);"
    /* The latest copy that was moved out of a slot that could not take it. */
    "CREATE TEMP TABLE rescued (slot INTEGER PRIMARY KEY, copy);"
    /* The sides that the game was last shown. */
    "CREATE TEMP TABLE shown (slot INTEGER PRIMARY KEY, mine, others);"
    /* The keys of the batches that were frozen when it was opened. */
    "CREATE TEMP TABLE inherited AS SELECT key FROM batches;"
    /* The slots in the list that is being read, and those whose downloads have broken off. */
    "CREATE TEMP TABLE listed (name TEXT UNIQUE ON CONFLICT IGNORE);"
    "CREATE TEMP TABLE troubled (name TEXT UNIQUE);"
    /* How many updates of a stat may travel as one, since the server refused more. */
    "CREATE TEMP TABLE strides (name TEXT PRIMARY KEY, stride);";

#endif
