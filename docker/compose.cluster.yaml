# Two servers behind Caddy, in place of compose.yaml and on the same volumes and network:
#   docker compose -f compose.cluster.yaml up -d
name: saveslot

services:
  server: &server
    extends: {file: services.yaml, service: saveslotd}
    environment:
      # Long enough for Caddy to see that a stopping server is no longer ready.
      SAVESLOT_DRAIN_DELAY: ${SAVESLOT_DRAIN_DELAY:-3}
    depends_on:
      database: {condition: service_healthy}

  server2: *server

  database:
    extends: {file: services.yaml, service: database}

  backup:
    extends: {file: services.yaml, service: backup}
    depends_on:
      database: {condition: service_healthy}

  caddy:
    extends: {file: services.yaml, service: caddy}
    environment:
      SERVERS: server:8080 server2:8080
    networks:
      default:
        ipv4_address: ${NETWORK:-10.213.87}.254

networks:
  default:
    ipam:
      config:
        - subnet: ${NETWORK:-10.213.87}.0/24
          gateway: ${NETWORK:-10.213.87}.1

volumes:
  database:
  certificates:
