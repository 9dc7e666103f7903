# The client library and the command-line tool. CMakeLists.txt builds the library for games.

CLIENT_PACKAGES := libcurl jansson libsodium libzstd nettle sqlite3
CLIENT_INCLUDES = -Iclient-c/include $(shell pkg-config --cflags $(CLIENT_PACKAGES))
CLIENT_LIBS = $(shell pkg-config --libs $(CLIENT_PACKAGES))
CLIENT_SONAME := libsaveslot.so.1

CLIENT_OBJECTS := $(call objects,$(sort $(shell find client-c/src common -name '*.c')))
CLI_OBJECTS := $(call objects,$(wildcard client-c/cli/*.c client-c/cli/*/*.c))

$(BUILD)/obj/client-c/%.o: INCLUDES = $(CLIENT_INCLUDES)

all: $(BUILD)/libsaveslot.a $(BUILD)/libsaveslot.so $(BUILD)/saveslot

$(BUILD)/libsaveslot.a: $(CLIENT_OBJECTS)
	rm -f $@
	$(AR) rcs $@ $^

$(BUILD)/libsaveslot.so: $(CLIENT_OBJECTS)
	$(LINK) -shared -Wl,-soname,$(CLIENT_SONAME) $^ $(CLIENT_LIBS) -o $@
	ln -sf $(@F) $(@D)/$(CLIENT_SONAME)

$(BUILD)/saveslot: $(CLI_OBJECTS) $(BUILD)/libsaveslot.a
	$(LINK) $^ $(CLIENT_LIBS) -o $@

.PHONY: install install-client
install: install-client

install-client: INTO = $(DESTDIR)$(PREFIX)
install-client: $(BUILD)/saveslot $(BUILD)/libsaveslot.a $(BUILD)/libsaveslot.so
	install -d '$(INTO)/bin' '$(INTO)/include' '$(INTO)/lib/pkgconfig'
	install -m 755 $(BUILD)/saveslot '$(INTO)/bin'
	install -m 644 client-c/include/*.h '$(INTO)/include'
	install -m 644 $(BUILD)/libsaveslot.a '$(INTO)/lib'
	install -m 644 $(BUILD)/libsaveslot.so '$(INTO)/lib/libsaveslot.so.$(VERSION)'
	ln -sf libsaveslot.so.$(VERSION) '$(INTO)/lib/$(CLIENT_SONAME)'
	ln -sf $(CLIENT_SONAME) '$(INTO)/lib/libsaveslot.so'
	sed -e 's|@PREFIX@|$(PREFIX)|' -e 's|@VERSION@|$(VERSION)|' \
	    -e 's|@PACKAGES@|$(CLIENT_PACKAGES)|' client-c/saveslot.pc.in \
	    > '$(INTO)/lib/pkgconfig/saveslot.pc'
	chmod 644 '$(INTO)/lib/pkgconfig/saveslot.pc'

include client-c/dist/build.mk $(wildcard client-c/bindings/*/build.mk)
