# saveslotd alone; compose.yaml adds its PostgreSQL. The build context is the repository's root.
# Built on a PostgreSQL image, it can also back up and restore.
ARG BASE_IMAGE=docker.io/library/debian:12-slim

FROM ${BASE_IMAGE} AS build
WORKDIR /src
COPY scripts/apt-install.sh scripts/packages.sh scripts/packages.txt scripts/
RUN scripts/packages.sh install build
COPY . .
RUN make --silent -j"$(nproc)" install-server PREFIX=/usr/local DESTDIR=/staged \
    && docker/libraries.sh /staged/usr/local/bin/saveslotd >/libraries

FROM ${BASE_IMAGE}
ARG MORE_PACKAGES=
COPY --from=build /libraries /usr/local/share/saveslot/
RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive xargs apt-get install -y --no-install-recommends \
        ca-certificates ${MORE_PACKAGES} </usr/local/share/saveslot/libraries \
    && apt-get clean \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --shell /usr/sbin/nologin saveslot
COPY --from=build /staged/usr/local/ /usr/local/
COPY LICENSE /usr/local/share/doc/saveslot/
# Fails the build if a library is missing above.
RUN saveslotd --version

USER 10001:10001
ENV SAVESLOT_LISTEN=0.0.0.0:8080
EXPOSE 8080
HEALTHCHECK --interval=10s --timeout=5s --start-period=30s CMD ["saveslotd", "health"]
ENTRYPOINT ["saveslotd"]
