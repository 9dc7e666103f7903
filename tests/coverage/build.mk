# make coverage: one pass of the tests with gcov. It fails if the server or the client has under
# 90% of its lines run. The fuzzers' slices are left out, so only tests of behaviour count.

LEAST_COVERAGE := 90
COVERED := $(BUILD)/coverage
ENDINGS := $(call objects,tests/coverage/endings.c)
COUNTS = gcovr --root . --add-tracefile $(COVERED)/counts.json

.PHONY: coverage coverage-report

coverage: $(ENDINGS)
	@scripts/packages.sh install coverage
	@mkdir -p $(COVERED)/report
	@find $(COVERED) -name '*.gcda' -delete
	@$(MAKE) --no-print-directory test-plain BUILD=$(COVERED) COVERAGE=1 CPPFLAGS=-DCOVERAGE \
	    CFLAGS='-O0 -g --coverage -fprofile-update=atomic' \
	    LDFLAGS='$(ENDINGS) -Wl,--wrap=kill,--wrap=raise,--wrap=execv,--wrap=_exit,--exclude-libs=libgcov'
	@$(MAKE) --no-print-directory coverage-report

coverage-report:
	@gcovr --root . --object-directory . --json $(COVERED)/counts.json \
	    $(addprefix $(COVERED)/obj/,server common client-c/src client-c/cli)
	@$(COUNTS) --html-details $(COVERED)/report/index.html --txt $(COVERED)/report/lines.txt
	@status=0; for part in 'server|common' 'client-c/src|common' client-c/cli; do \
	    printf '%-22s' "$$part"; \
	    $(COUNTS) --filter "($$part)/" --print-summary --output $(COVERED)/part.txt \
	        --fail-under-line $(LEAST_COVERAGE) >$(COVERED)/summary || status=1; \
	    head -n 1 $(COVERED)/summary; \
	done; exit $$status
