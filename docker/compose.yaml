# saveslot and its PostgreSQL. Run setup.sh once, then: docker compose up -d
# The saves are in the volume "database". `down` keeps it; `down --volumes` erases every save.
name: saveslot

services:
  server:
    build:
      context: ..
      dockerfile: docker/Dockerfile
      args:
        BASE_IMAGE: ${BASE_IMAGE:-docker.io/library/debian:12-slim}
    environment:
      SAVESLOT_DATABASE: postgresql://saveslot@database/saveslot
      PGPASSWORD: ${POSTGRES_PASSWORD:?run docker/setup.sh to make the secrets}
      SAVESLOT_ADMIN_TOKEN: ${SAVESLOT_ADMIN_TOKEN:?run docker/setup.sh to make the secrets}
    # Any other SAVESLOT_ setting can go in .env too.
    env_file: .env
    # Plain HTTP, so only this machine can reach it until you choose otherwise.
    ports:
      - ${PUBLISH:-127.0.0.1:8080}:8080
    depends_on:
      database:
        condition: service_healthy
    cap_drop: [ALL]
    security_opt: [no-new-privileges]
    restart: unless-stopped
    stop_grace_period: 30s

  database:
    image: ${POSTGRES_IMAGE:-docker.io/library/postgres:17}
    environment:
      POSTGRES_USER: saveslot
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run docker/setup.sh to make the secrets}
      POSTGRES_INITDB_ARGS: --data-checksums
      # Newer images default to a folder outside the volume below.
      PGDATA: /var/lib/postgresql/data
    volumes:
      - database:/var/lib/postgresql/data
    # Over TCP, since the image's first start runs a temporary server on the Unix socket.
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=saveslot]
      interval: 2s
      retries: 150
    shm_size: 256m
    restart: unless-stopped
    stop_grace_period: 60s

volumes:
  database:
