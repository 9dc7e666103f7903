# The services that compose.yaml and compose.cluster.yaml are put together from.
services:
  saveslotd:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        BASE_IMAGE: ${BASE_IMAGE:-docker.io/library/debian:12-slim}
    environment:
      SAVESLOT_DATABASE: postgresql://saveslot@database/saveslot
      PGPASSWORD: ${POSTGRES_PASSWORD:?run docker/setup.sh to make the secrets}
      SAVESLOT_ADMIN_TOKEN: ${SAVESLOT_ADMIN_TOKEN:?run docker/setup.sh to make the secrets}
      # Caddy's address, then any proxies of your own.
      SAVESLOT_TRUSTED_PROXY: ${NETWORK:-10.213.87}.254,${SAVESLOT_TRUSTED_PROXY:-}
      SAVESLOT_DATABASE_DISK: /database-disk
      # The server must know too, so that cold content outlasts the backups.
      SAVESLOT_BACKUP_KEEP: ${BACKUP_KEEP:-7}
      # These are for the other two services.
      SAVESLOT_SHIP_TO: ""
      SAVESLOT_SHIP_PASSPHRASE: ""
    # Any other SAVESLOT_ setting can go in .env too.
    env_file: .env
    # Only to see how much room is left. The server's user can't read what is in it.
    volumes:
      - database:/database-disk:ro
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    logging: &rotated
      driver: json-file
      options: {max-size: 20m, max-file: "5"}
    restart: unless-stopped
    stop_grace_period: 30s

  database:
    build:
      context: ..
      dockerfile: docker/database.Dockerfile
      args:
        POSTGRES_IMAGE: &postgres ${POSTGRES_IMAGE:-docker.io/library/postgres:17-bookworm}
    environment:
      POSTGRES_USER: saveslot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/setup.sh to make the secrets}
      POSTGRES_INITDB_ARGS: --data-checksums
      # Newer images default to a folder outside the volume below.
      PGDATA: /var/lib/postgresql/data
      SAVESLOT_SHIP_TO: ${SAVESLOT_SHIP_TO:-}
    volumes:
      - database:/var/lib/postgresql/data
      # For a SAVESLOT_SHIP_TO that is a folder in it.
      - ${BACKUP_FOLDER:-./backups}:/backups:z
    # Over TCP, since the image's first start runs a temporary server on the Unix socket.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=saveslot]
      interval: 2s
      retries: 150
    shm_size: 256m
    logging: *rotated
    restart: unless-stopped
    stop_grace_period: 60s

  backup:
    extends: {service: saveslotd}
    # pg_dump refuses a database that is newer than itself, so it comes from the database's image.
    build:
      args:
        BASE_IMAGE: *postgres
        MORE_PACKAGES: pgbackrest
    command: [nightly]
    environment:
      SAVESLOT_BACKUP_FOLDER: /backups
      SAVESLOT_BACKUP_HOUR: ${BACKUP_HOUR:-3}
      SAVESLOT_SHIP_TO: ${SAVESLOT_SHIP_TO:-}
      SAVESLOT_SHIP_PASSPHRASE: ${SAVESLOT_SHIP_PASSPHRASE:-}
      SAVESLOT_DATABASE_DISK: /var/lib/postgresql/data
    healthcheck:
      test: [CMD-SHELL, 'find /backups -maxdepth 1 -name "nightly-*.backup" -mmin -1560 | grep -q .']
      interval: 1m
    # A folder of the host, so that it outlives the volumes. Root can write there whoever made it.
    volumes:
      - ${BACKUP_FOLDER:-./backups}:/backups:z
      - database:/var/lib/postgresql/data
    working_dir: /backups
    user: root
    # All but the first are for PostgreSQL and pgBackRest, which can't run as root.
    cap_add: [DAC_OVERRIDE, CHOWN, KILL, SETGID, SETUID]

  caddy:
    image: ${CADDY_IMAGE:-docker.io/library/caddy:2}
    environment:
      DOMAIN: ${DOMAIN:-localhost}
      SERVERS: server:8080
      OUTER_PROXIES: ${SAVESLOT_TRUSTED_PROXY:-}
    # The setting has commas, where Caddy wants spaces.
    command:
      - sh
      - -c
      - OUTER_PROXIES=$$(echo "$$OUTER_PROXIES" | tr , ' ') exec caddy run --config /etc/caddy/Caddyfile
    # IPv4 only: Docker would relay IPv6 callers from one address, with one set of rate limits.
    ports:
      - ${PUBLISH_HTTP:-0.0.0.0:80}:80
      - ${PUBLISH_HTTPS:-0.0.0.0:443}:443
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro,z
      - certificates:/data
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE, DAC_OVERRIDE]
    security_opt: [no-new-privileges]
    logging: *rotated
    restart: unless-stopped
