# Saving and loading with stock clients at their defaults, and with a client generated from the spec.
# It needs Node.js 24, whose clients take zstd.

tests/stock/node_modules/.package-lock.json: tests/stock/package-lock.json
	cd tests/stock && npm ci --no-audit --no-fund
	@touch $@

.PHONY: test-stock
test-stock: test-packages tests/stock/node_modules/.package-lock.json $(BUILD)/saveslotd
	cd tests/stock && SAVESLOTD=$(abspath $(BUILD))/saveslotd npm test
