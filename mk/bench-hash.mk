# The yardsticks of bench/hash.py. The first needs OpenSSL's headers (libssl-dev).

bench-hash: $(BUILD)/bench/openssl_loop
bench-hash: BENCH_FLAGS += --openssl-loop $(BUILD)/bench/openssl_loop

$(BUILD)/bench/openssl_loop: $(BUILD)/bench/openssl_loop.o
	@$(LINK) -lcrypto

ifneq ($(NVCC),)
bench-hash: $(BUILD)/bench/copy_rates
bench-hash: BENCH_FLAGS += --copy-rates $(BUILD)/bench/copy_rates

$(BUILD)/bench/copy_rates: $(BUILD)/bench/copy_rates.o
	@$(LINK)
endif
