# Keeps the build in step with the choice of nvcc, and tests the kernels where the CPU cannot.

.PHONY: always cuda-note test-gpu check-kernels kernel-baseline test-aarch64

# A file that changes only when its setting does, so that what depends on the setting is rebuilt.
$(BUILD)/cuda.setting: SETTING = $(NVCC) $(NVCC_VERSION)
$(BUILD)/nvcc.setting: SETTING = $(NVCC) $(NVCC_VERSION) $(NVCC_TARGETS)
$(BUILD)/cuda.setting $(BUILD)/nvcc.setting: always
	@mkdir -p $(@D)
	@echo '$(SETTING)' | cmp -s - $@ || echo '$(SETTING)' >$@

$(filter-out $(CPU_SCANS),$(OBJECTS)) \
$(patsubst %.c,$(BUILD)/%.o,miner.c $(wildcard tests/*/*.c)): $(BUILD)/cuda.setting

ifeq ($(NVCC),)
all: cuda-note
cuda-note: $(PROGRAM)
	@echo "Built without CUDA, as there is no nvcc or NVCC is empty. README.md says how to get it."

test-gpu check-kernels kernel-baseline:
	@echo "  SKIP  $@: there is no nvcc"
else
# For example: make test-gpu RUNNER='compute-sanitizer --error-exitcode 1'
test-gpu: $(BUILD)/tests/unit/test_devices
	@$(RUNNER) $< cuda

check-kernels kernel-baseline: $(KERNELS:%=$(BUILD)/cuda/sm_90/%.cubin)
	@scripts/check-kernels $(if $(filter kernel-baseline,$@),--update) $(NVCC) \
	    tests/kernel-counts/nvcc-$(NVCC_VERSION).txt $^

$(BUILD)/cuda/sm_90/%.cubin: cuda/scan.cu $(BUILD)/cuda.setting
	@mkdir -p $(@D)
	@echo "  NVCC  $< ($*, to count)"
	@$(NVCC) $(NVCC_FLAGS) -gencode=arch=$(call ptx_for,90),code=sm_90 -MMD -MP -DKERNEL=$* -cubin $< -o $@
endif

# The hashes and the CPU device need no library, so a cross compiler is all that this takes.
AARCH64_TESTS := $(addprefix build/aarch64/,test_hashes test_devices)
test-aarch64:
	@$(MAKE) --no-print-directory BUILD=build/aarch64 CC=aarch64-linux-gnu-gcc NVCC= \
	    PROJECT_CPPFLAGS='-I. -Itests/aarch64 -D_GNU_SOURCE -DWITHOUT_OPENCL' $(AARCH64_TESTS)
	@set -e; for test in $(AARCH64_TESTS); do qemu-aarch64 $$test; done

$(AARCH64_TESTS): build/aarch64/%: build/aarch64/tests/unit/%.o \
    $(filter $(addprefix $(BUILD)/,algos/% cpu/% util/error.o util/hex.o util/text.o),$(OBJECTS))
	@echo "  LINK  $@"
	@$(CC) -static -o $@ $^ -lm

# cpu/scan.c has no object of its own name; through it, clang-tidy sees every kernel's header.
KERNEL_TIDY_RUNS := $(KERNELS:%=tidy/kernel/%)
.PHONY: $(KERNEL_TIDY_RUNS)
lint-tidy: $(KERNEL_TIDY_RUNS)
$(KERNEL_TIDY_RUNS): tidy/kernel/%:
	@echo "  TIDY  cpu/scan.c ($*)"
	@clang-tidy --quiet cpu/scan.c -- -std=c17 -fno-caret-diagnostics $(PROJECT_CPPFLAGS) \
	    $(CPU_FLAGS_$(lastword $(CPU_SETS))) -DINSTRUCTIONS=$(lastword $(CPU_SETS)) -DKERNEL=$*
