-- With no key, a publication of all tables would refuse every DELETE here.
ALTER TABLE conditions REPLICA IDENTITY FULL;

-- When each kind of backup last succeeded.
CREATE TABLE backups (
    kind text COLLATE "C" PRIMARY KEY,
    made_at timestamptz NOT NULL
);
