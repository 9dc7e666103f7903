ALTER TABLE uploads ADD metadata bytea; -- its Upload-Metadata header, which tus has HEAD repeat
