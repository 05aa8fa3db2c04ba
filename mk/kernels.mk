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

# The counts are those of one compiler, so this is its release, with its tools for reading cubins.
COUNTED_RELEASE := 13.0
COUNTING_TOOLS := build/counting-tools
COUNTING_NVCC := $(if $(filter $(COUNTED_RELEASE),$(NVCC_VERSION)),$(NVCC))
endif
