# The browser and the Prometheus that the monitor's end-to-end tests drive.

.PHONY: monitor-test-tools
e2e: monitor-test-tools
monitor-test-tools:
	@scripts/monitor-test-tools build/prometheus
