# The npm package.

WEB_COMPILED := $(BUILD)/dist-work/web
WEB_PACKAGE := $(BUILD)/dist/web/saveslot-$(VERSION).tgz

$(WEB_COMPILED)/compiled.wasm: $(addprefix client-c/bindings/web/,compile.sh toolchain.sh host.c host.h imports.js) \
		$(shell find client-c/src client-c/include client-c/dist common -type f) | dist-packages
	@flock '$(DIST_CACHE)/web.lock' client-c/bindings/web/compile.sh $(WEB_COMPILED)

# For clang-tidy.
$(BUILD)/obj/client-c/bindings/web/%.o: INCLUDES += $(CLIENT_INCLUDES)

.PHONY: dist-web
dist: dist-web
dist-web: $(WEB_COMPILED)/compiled.wasm test-packages
	@client-c/bindings/web/pack.sh $(WEB_COMPILED) $(dir $(WEB_PACKAGE)) $(VERSION)
