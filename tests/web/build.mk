# The npm package, installed into a new project and driven in Chromium: make test-web [ONLY=pattern].

.PHONY: test-web bench-web

test-web: $(STORY_NEEDS) dist-web
	@PACKAGE=$(WEB_PACKAGE) $(NODE_TEST) --test-reporter=spec $(if $(ONLY),'--test-name-pattern=$(ONLY)') tests/web/*.test.js

bench-web: $(STORY_NEEDS) dist-web
	@PACKAGE=$(WEB_PACKAGE) SAVESLOTD=$(BUILD)/saveslotd node tests/web/bench.js
