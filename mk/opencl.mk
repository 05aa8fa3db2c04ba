# Embeds the kernels' sources, once every part has named its own.

$(BUILD)/opencl/sources.o: $(OPENCL_SOURCES)
$(BUILD)/opencl/sources.o tidy/opencl/sources.c: \
    private PROJECT_CPPFLAGS += -DEMBEDDED_FILES='$(patsubst %,EMBED(%),$(sort $(OPENCL_SOURCES)))'
