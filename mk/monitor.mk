# The Prometheus that scrapes the miner, and checks configs/prometheus/, in the end-to-end tests.

.PHONY: prometheus
e2e: prometheus
prometheus:
	@scripts/unpack-prometheus build/prometheus
