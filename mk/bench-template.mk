# `make bench-template`: how soon a full block template becomes work.

.PHONY: bench-template
bench-template: $(BUILD)/bench/template
	@$<

$(BUILD)/bench/template: $(BUILD)/bench/template.o $(ARCHIVE)
	@$(LINK)
