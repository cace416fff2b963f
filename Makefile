KEMTLS := target/release/kemtls

.PHONY: check test test-public-data test-more-algorithms constant-time prove extract bench report package lint build setup
.NOTPARALLEL:

# Every claim that the installed tools can check, then the differential test, in one summary.
check: build
	@extraction/setup
	@extraction/check-base
	@$(KEMTLS) check

test:
	@scripts/setup test
	@scripts/test

# docs/testing.md says where the data comes from.
test-public-data: setup
	@scripts/test "public test data"

# Apart from `test`, because these algorithms add minutes to the C build.
test-more-algorithms: setup
	cargo test --locked --all-features -p kemtls -p kemtls-oqs -p kemtls-issuer -p kemtls-bench

constant-time: setup
	@scripts/constant-time

prove: build
	$(KEMTLS) tie
	$(KEMTLS) prove
	$(KEMTLS) mutants
	$(KEMTLS) audit

extract: build
	extraction/extract
	$(KEMTLS) prove --prover lean
	$(KEMTLS) mutants --prover lean
	extraction/check-planted-bug

bench: build
	cargo run --release --locked --package kemtls-bench

report: build
	$(KEMTLS) report target/report

package: build
	@scripts/package

lint: setup
	@scripts/lint

build: setup
	cargo build --release --locked

setup:
	@scripts/setup
