# The OpenCL device. It needs only the headers, since the loader is opened at run time.

LIBRARIES += OpenCL-Headers

# The files that opencl/sources.c embeds. Any part may add to them.
OPENCL_SOURCES += algos/constants.h opencl/scan.h \
                  $(wildcard algos/kernels/*.h algos/rounds/*.h opencl/*.cl)

OPENCL_VARIANTS := $(KERNELS:%=$(BUILD)/opencl/variants/%.o)
OBJECTS += $(patsubst %.c,$(BUILD)/%.o,$(filter-out opencl/variants.c,$(wildcard opencl/*.c))) \
           $(OPENCL_VARIANTS)

$(OPENCL_VARIANTS): $(BUILD)/opencl/variants/%.o: opencl/variants.c
	@mkdir -p $(@D)
	@echo "  CC    $< ($*)"
	@$(COMPILE) -DKERNEL=$* -c $< -o $@
