-- Work on an owner's rows that is too much for one statement, which a job does in steps. `slot` is
-- never a legal name, and says what the work is:
--   empty      the player is gone: erase the vault, after moving its saves to `merges_into` if set
--   /history   remove spare history until the owner is within the quota
--   any other  release the content of the removed versions that wait in `versions` under this name
CREATE TABLE discards (
    owner_id uuid NOT NULL REFERENCES vaults ON DELETE CASCADE,
    slot text COLLATE "C" NOT NULL,
    merges_into uuid,
    PRIMARY KEY (owner_id, slot)
);
CREATE INDEX ON discards (merges_into) WHERE merges_into IS NOT NULL;

-- A guest's saves are still being moved to this player, whose calls are refused meanwhile.
ALTER TABLE players ADD is_merging boolean NOT NULL DEFAULT false;
