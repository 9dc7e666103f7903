TEST_PROGRAMS += $(BUILD)/tests/unit

UNITS := $(wildcard common/*.c) $(addprefix server/,api/input/secrets.c base/buffer.c base/spool.c \
         base/text.c content/codec.c content/sha256.c http/address.c http/headers.c)

$(BUILD)/tests/unit: $(call objects,$(wildcard tests/unit/*.c) tests/api/deltas.c $(UNITS)) \
                     $(TEST_SUPPORT)
	$(LINK_TEST) $(shell pkg-config --libs gnutls) -Wl,--wrap=fstatvfs
