-- A bucket that was last used in the future shows that the clock has been set back.
ALTER TABLE throttles ADD used_at timestamptz NOT NULL DEFAULT now();

-- So that --admin-token doesn't bring one back at the next start.
CREATE TABLE revoked_admin_tokens (secret_hash bytea PRIMARY KEY);
