# Embeds the kernels' sources, once every part has named its own, and tests them without a GPU.

$(BUILD)/opencl/sources.o: $(OPENCL_SOURCES)
$(BUILD)/opencl/sources.o tidy/opencl/sources.c: \
    private PROJECT_CPPFLAGS += -DEMBEDDED_FILES='$(patsubst %,EMBED(%),$(sort $(OPENCL_SOURCES)))'

.PHONY: test-opencl test-pocl test-oclgrind
test-opencl: test-pocl test-oclgrind

# A back end with no device skips its tests, so -n first proves that there is one. Both leave out
# the cases that would take them minutes.
test-pocl: export OCL_ICD_VENDORS = /etc/OpenCL/vendors/pocl.icd
test-pocl: export POCL_CACHE_DIR = $(abspath build/pocl)
test-pocl: $(PROGRAM) $(BUILD)/tests/unit/test_devices
	@$(abspath $(PROGRAM)) --backend opencl -n
	@$(word 2,$^) opencl 'known answer' 'random ranges' edges overflow 'long range'

# Oclgrind's findings go to its log, and not into its exit status.
OCLGRIND = oclgrind --check-api --data-races --uniform-writes --log $(BUILD)/oclgrind.log
test-oclgrind: $(PROGRAM) $(BUILD)/tests/unit/test_devices
	@$(OCLGRIND) $(abspath $(PROGRAM)) --backend opencl -n
	@$(OCLGRIND) $(word 2,$^) opencl 'known answer' edges
	@! grep . $(BUILD)/oclgrind.log
