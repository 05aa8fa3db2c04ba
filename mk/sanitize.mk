# The same tests, and the fuzz targets, in builds with sanitizers.

SANITIZE_address := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZE_thread := -fsanitize=thread
SANITIZE_fuzz := $(SANITIZE_address) -fsanitize=fuzzer-no-link
# Debian 12's sanitizers cannot start under the wide address randomization of newer kernels.
FIXED_ADDRESSES = $(shell setarch -R true 2>/dev/null && echo setarch -R)

# $(call sanitized,KIND): the arguments for a make of that kind in build/KIND.
sanitized = $(IN_PARALLEL) BUILD=build/$1 PROGRAM=build/$1/midstate CC=clang NVCC= \
            CFLAGS='-O1 -g -fno-omit-frame-pointer -Wno-unknown-warning-option $(SANITIZE_$1)' \
            RUNNER='$(FIXED_ADDRESSES)'

.PHONY: sanitize sanitize-address sanitize-thread fuzz fuzz-replay fuzz-runs

sanitize:
	@$(MAKE) $(IN_PARALLEL) sanitize-address
	@$(MAKE) $(IN_PARALLEL) sanitize-thread

sanitize-address sanitize-thread: sanitize-%:
	@$(MAKE) $(call sanitized,$*) unit
	@$(MAKE) $(call sanitized,$*) e2e PYTEST_FLAGS='$(or $(PYTEST_FLAGS),-m sanitized)'

FUZZ_SECONDS ?= 600
FUZZ ?= $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZERS := $(FUZZ:%=$(BUILD)/tests/fuzz/fuzz_%)
FUZZ_RUNS := $(FUZZ:%=fuzz-run-%)
.PHONY: $(FUZZ_RUNS)

# A long run carries on from what earlier ones found; a replay starts from the seeds alone.
fuzz:
	@$(MAKE) $(call sanitized,fuzz) fuzz-runs CORPUS=build/fuzz/corpus \
	    FUZZ_FLAGS=-max_total_time=$(FUZZ_SECONDS)

fuzz-replay:
	@rm -rf build/fuzz/replay
	@$(MAKE) $(call sanitized,fuzz) fuzz-runs CORPUS=build/fuzz/replay \
	    FUZZ_FLAGS='-seed=1 -runs=20000'

$(FUZZERS): %: %.o $(ARCHIVE)
	@echo "  LINK  $@"
	@$(LINK) -fsanitize=fuzzer

fuzz-runs: $(FUZZ_RUNS)
$(FUZZ_RUNS): fuzz-run-%: $(BUILD)/tests/fuzz/fuzz_%
	@mkdir -p $(CORPUS)/$*
	@$(RUNNER) $< $(FUZZ_FLAGS) -timeout=10 -artifact_prefix=$<- $(CORPUS)/$* tests/fuzz/seeds/$* \
	    >$<.log 2>&1 || { tail -n 60 $<.log; exit 1; }
	@echo "  FUZZ  $*: $$(tail -n 1 $<.log)"
