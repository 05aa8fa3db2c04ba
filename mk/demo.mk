# `make demo`: from a bare system to accepted shares. DEMO_FLAGS go to the miner.

.PHONY: demo
demo:
	@scripts/install-packages scripts/packages/build-*.txt
	@$(MAKE) $(IN_PARALLEL) all
	@$(PYTHON) scripts/demo $(PROGRAM) $(DEMO_FLAGS)
