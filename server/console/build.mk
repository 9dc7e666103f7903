# What an operator reads in a browser: the console, which is compiled in, and the API's reference.

CONSOLE_TREE := $(sort $(shell find server/console/static))
CONSOLE_FILES := $(patsubst server/console/static/%,%,$(filter %.html %.css %.js %.svg,$(CONSOLE_TREE)))

$(BUILD)/obj/server/console/console.o: $(CONSOLE_TREE)
$(BUILD)/obj/server/console/console.o: INCLUDES += -DCONSOLE_FILES='$(foreach path,$(CONSOLE_FILES),ENTRY("$(path)"))'

# Redocly's page would fetch its script from the web. With a copy beside it, it works offline.
.PHONY: api-docs
api-docs: tests/node_modules/.package-lock.json
	@mkdir -p $(BUILD)/api-docs
	$(REDOCLY) build-docs openapi.yaml --disableGoogleFont --output $(BUILD)/api-docs/index.html
	cp tests/node_modules/redoc/bundles/redoc.standalone.js $(BUILD)/api-docs/
	sed -i 's|<script src="https://[^"]*/redoc.standalone.js"[^>]*>|<script src="redoc.standalone.js">|' $(BUILD)/api-docs/index.html
	@echo "Open $(BUILD)/api-docs/index.html"
