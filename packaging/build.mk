# The manual pages, which are made from --help, and the Debian package.

.PHONY: install-manuals deb
install: install-manuals

BUILD_TIME = $(or $(SOURCE_DATE_EPOCH),$(shell git log -1 --format=%ct 2>/dev/null || date +%s))
MANUAL = awk -f packaging/manual.awk -v program=$(basename $(@F)) -v version=$(VERSION) \
         -v section=$(subst .,,$(suffix $@)) -v date=$(shell date -u -d @$(BUILD_TIME) +%F)

$(BUILD)/saveslotd.8: $(BUILD)/saveslotd packaging/manual.awk
	$< --help | $(MANUAL) -v summary='a save server for games' -v see='saveslot (1)' > $@

# A command's name is the lower-case words that start its line in the overview.
$(BUILD)/saveslot.1: $(BUILD)/saveslot packaging/manual.awk
	{ $< --help; $< --help | sed -En 's/^  ([a-z]+( [a-z]+)*) .*/\1/p' | xargs -L1 $< help; } \
	    | $(MANUAL) -v summary='keep game saves on a saveslot server' -v see='saveslotd (8)' > $@

install-manuals: $(BUILD)/saveslot.1 $(BUILD)/saveslotd.8
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/man/man1' $(BUILD)/saveslot.1
	install -D -m 644 -t '$(DESTDIR)$(PREFIX)/share/man/man8' $(BUILD)/saveslotd.8

# Built in a copy, as Debian's tools want debian/ at the root. Its objects are kept for next time.
deb: STAGE = $(BUILD)/deb/source
deb:
	@scripts/packages.sh install build deb
	rm -rf $(BUILD)/deb/*.* $(STAGE)/*
	mkdir -p $(STAGE)
	cp -a Makefile CHANGELOG.md README.md SECURITY.md openapi.yaml client-c common docs packaging scripts \
	    server sql packaging/debian $(STAGE)
	sed -i -e 's/@VERSION@/$(VERSION)/' -e 's/@DATE@/$(shell date -uR -d @$(BUILD_TIME))/' \
	    $(STAGE)/debian/changelog
	sed -e 's/^$$/./' -e 's/^/ /' -e 1,4d LICENSE >> $(STAGE)/debian/copyright
	cd $(STAGE) && MAKEFLAGS= dpkg-buildpackage --build=binary --no-sign --no-pre-clean
