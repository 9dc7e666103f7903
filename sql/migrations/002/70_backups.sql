-- With no key, a publication of all tables would refuse every DELETE here.
ALTER TABLE conditions REPLICA IDENTITY FULL;

-- When the last `dump` was made, and the last `failed nightly` one was not. Any other kind names a place
-- that this database has been shipped to.
CREATE TABLE backups (
    kind text COLLATE "C" PRIMARY KEY,
    made_at timestamptz NOT NULL
);
