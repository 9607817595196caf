# Every target sets up what it needs inside this folder.
PYTHON ?= python3
BIN := .venv/bin
SOURCES := $(shell find app exact numeric proofs runtime -type d -not -name __pycache__)
# The strict mode lays out a real package, which mypy and editors can follow. It links file by
# file, so the install is repeated whenever a source folder gains or loses one.
INSTALL := $(BIN)/pip install --quiet --config-settings editable_mode=strict --editable
WITH_TOOLS := PATH="$(CURDIR)/.tools/lean/bin:$$PATH:$(CURDIR)/.tools/firefox/bin"
define IN_LEAN
tests/integration/install-tools lean
$(BIN)/cubecut export out/$@/claim-1.json --to lean --time-limit 3000 --out out/$@
cd out/$@ && grep '^def f\|^theorem' Theorems/claim_1.lean && $(WITH_TOOLS) lake build
endef

.PHONY: demo test lint test-integration mutants lean-cut-number-7 lean-width-6 lean-shortcuts-8 lean-grokked benchmarks gallery clean

demo: .venv/fast.stamp
	$(BIN)/cubecut study P123 --from P12 --out out/demo

test: .venv/dev.stamp
	$(BIN)/pytest --quiet --numprocesses 2 --ignore tests/integration -m "not integration"

lint: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --package cubecut

test-integration: .venv/integration.stamp
	tests/integration/install-tools
	$(WITH_TOOLS) $(BIN)/pytest --quiet tests/integration
	$(BIN)/pytest --quiet --numprocesses 2 --ignore tests/integration -m integration

mutants: build/mutants-venv/stamp
	build/mutants-venv/bin/python tests/proofs/mutation/run.py $(if $(ONLY),'$(ONLY)')

lean-cut-number-7: CLAIM := S(7) == 6
lean-width-6: CLAIM := width(parity:6) == 6
lean-shortcuts-8: CLAIM := width(parity:8, shortcuts=true) == 4
lean-cut-number-7 lean-width-6 lean-shortcuts-8: .venv/fast.stamp
	$(BIN)/cubecut verify "$(CLAIM)" --time-limit 3000 --out out/$@
	$(IN_LEAN)

lean-grokked: .venv/fast.stamp
	mkdir -p out/$@
	$(BIN)/cubecut inspect examples/data/grokked-40.npz P123 --n 40 --activation relu --certificate out/$@/claim-1.json
	$(IN_LEAN)

benchmarks: .venv/integration.stamp
	$(BIN)/pip install --quiet --requirement benchmarks/requirements.txt
	for script in benchmarks/[a-z]*.py; do $(BIN)/python $$script || exit 1; done

gallery: .venv/fast.stamp
	$(BIN)/python examples/retraining_figures.py docs/gallery
	$(BIN)/python examples/hidden_representations.py docs/gallery
	$(BIN)/python examples/larger_cubes.py docs/gallery
	$(BIN)/python examples/glossary_figure.py docs/gallery

clean:
	rm -rf .venv .tools build out *.egg-info

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/fast.stamp: pyproject.toml $(SOURCES) | $(BIN)/python
	$(INSTALL) '.[fast]'
	@touch $@

.venv/dev.stamp: pyproject.toml $(SOURCES) | $(BIN)/python
	$(INSTALL) '.[fast,dev]'
	@touch $@

.venv/integration.stamp: .venv/dev.stamp tests/integration/requirements.txt
	$(BIN)/pip install --quiet --requirement tests/integration/requirements.txt
	@touch $@

build/mutants-venv/stamp: tests/proofs/mutation/requirements.txt
	$(PYTHON) -m venv $(@D)
	$(@D)/bin/pip install --quiet --requirement $<
	@touch $@
