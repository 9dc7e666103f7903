# PostgreSQL, with what it needs to ship its log. The build context is the repository's root.
ARG POSTGRES_IMAGE
FROM ${POSTGRES_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends ca-certificates pgbackrest \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/*
COPY docker/database.sh /usr/local/bin/
ENTRYPOINT ["sh", "/usr/local/bin/database.sh"]
