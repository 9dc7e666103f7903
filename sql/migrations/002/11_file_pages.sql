-- A long file list is stored as pages, which versions share. Its version then has empty arrays.
ALTER TABLE versions
    -- For each file, if any has one: its name and permission bits as JSON members, and its time.
    ADD attributes text[],
    ADD modified_us bigint[],
    ADD empty_folders text, -- a JSON array; null unless the version's writer knew of attributes
    -- These four are null without pages.
    ADD pages uuid[],
    ADD file_count integer,
    ADD total_bytes bigint,
    ADD files_hash bytea;
ALTER TABLE versions ALTER pages SET STORAGE EXTERNAL;

-- Some files that are neighbours by path. A page holds one ref on each content that it names.
CREATE TABLE file_pages (
    owner_id uuid NOT NULL,
    id uuid NOT NULL, -- a hash of its files
    refs integer NOT NULL, -- the versions that name it
    row_bytes integer NOT NULL,
    first_path text COLLATE "C" NOT NULL,
    paths text[] COLLATE "C" NOT NULL,
    hashes bytea[] NOT NULL,
    sizes bigint[] NOT NULL,
    attributes text[],
    modified_us bigint[],
    PRIMARY KEY (owner_id, id)
) WITH (fillfactor = 50, toast_tuple_target = 128); -- each write changes the refs of many pages
ALTER TABLE file_pages ALTER hashes SET STORAGE EXTERNAL;

-- Some content was once found damaged. That is assumed of older vaults, so that no content is read here.
ALTER TABLE vaults ADD had_damage boolean NOT NULL DEFAULT true;
ALTER TABLE vaults ALTER had_damage SET DEFAULT false;
