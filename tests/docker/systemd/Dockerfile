# A Debian machine that boots, with nothing of saveslot's on it.
ARG BASE_IMAGE
FROM ${BASE_IMAGE}
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
        curl dbus man-db procps sudo systemd
STOPSIGNAL SIGRTMIN+3
CMD ["/lib/systemd/systemd"]
