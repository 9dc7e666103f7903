# The server. Its SQL and the API's spec are compiled in, so it needs nothing from the checkout.

SERVER_LIBRARIES := libmicrohttpd libpq jansson libsodium libzstd gnutls libutf8proc libarchive libcurl
SERVER_OBJECTS := $(call objects,$(wildcard server/*.c server/*/*.c server/api/*/*.c common/*.c))

.PHONY: install-server
all: $(BUILD)/saveslotd
install: install-server

$(BUILD)/obj/server/%.o: INCLUDES = $(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(SERVER_LIBRARIES)))

$(BUILD)/saveslotd: $(SERVER_OBJECTS)
	$(LINK) -o $@ $^ $(shell pkg-config --libs $(SERVER_LIBRARIES)) -lm

$(BUILD)/embedded/functions.sql: sql/types.sql $(sort $(wildcard sql/functions/*/*.sql)) $(wildcard sql/functions/*)
	@mkdir -p $(@D)
	cat $(filter %.sql,$^) > $@

# A migration that changes several things is a folder, with a file for each.
$(BUILD)/embedded/migration_2.sql: $(sort $(wildcard sql/migrations/002/*.sql)) $(wildcard sql/migrations/002)
	@mkdir -p $(@D)
	cat /dev/null $(filter %.sql,$^) > $@

$(BUILD)/obj/server/base/embedded.o: INCLUDES = -DEMBEDDED_DIR='"$(BUILD)/embedded"'
$(BUILD)/obj/server/base/embedded.o: $(BUILD)/embedded/functions.sql $(BUILD)/embedded/migration_2.sql \
    $(wildcard sql/migrations/*.sql server/db/*.sql server/db/*.sh) openapi.yaml

install-server: $(BUILD)/saveslotd
	install -D -m 755 $< $(DESTDIR)$(PREFIX)/bin/saveslotd

include server/console/build.mk
