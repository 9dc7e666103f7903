# saveslot, its PostgreSQL and a nightly backup. Run setup.sh once, then: docker compose up -d
# The saves are in the volume "database". `down` keeps it; `down --volumes` erases it.
name: saveslot

services:
  server:
    extends: {file: services.yaml, service: saveslotd}
    # Plain HTTP, so only this machine can reach it until you choose otherwise.
    ports:
      - ${PUBLISH:-127.0.0.1:8080}:8080
    depends_on:
      database: {condition: service_healthy}

  database:
    extends: {file: services.yaml, service: database}

  backup:
    extends: {file: services.yaml, service: backup}
    depends_on:
      database: {condition: service_healthy}

  # HTTPS for the DOMAIN in .env, with automatic certificates.
  caddy:
    extends: {file: services.yaml, service: caddy}
    profiles: [https]
    networks:
      default:
        ipv4_address: ${NETWORK:-10.213.87}.254

# A known network, so that Caddy can have a fixed address, which alone is trusted.
networks:
  default:
    ipam:
      config:
        - subnet: ${NETWORK:-10.213.87}.0/24
          gateway: ${NETWORK:-10.213.87}.1

volumes:
  database:
  certificates:
