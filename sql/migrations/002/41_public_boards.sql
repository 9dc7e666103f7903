-- What operators can do about public leaderboards, and deleting a game.

ALTER TABLE players
    ADD name_locked boolean NOT NULL DEFAULT false, -- only an operator may change the display name
    ADD hidden boolean NOT NULL DEFAULT false; -- from leaderboards, as a banned player is too

-- Names that were taken before the rules for them lose what would reorder or break the text around.
UPDATE players
SET display_name = CASE WHEN display_key <> '' THEN
        regexp_replace(display_name, '[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]', '', 'g') END,
    display_key = nullif(display_key, '')
WHERE display_key = '' OR octet_length(display_name) > length(display_name)
                          AND display_name ~ '[\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]';

-- The document's `display_names`, without letter case or Unicode form.
ALTER TABLE game_documents
    ADD refused_words text[] NOT NULL DEFAULT '{}',
    ADD allowed_words text[] NOT NULL DEFAULT '{}';

-- Null for a live game. While it is being deleted: infinity, and then a time by which all could see that.
ALTER TABLE games ADD deleting_since timestamptz;
