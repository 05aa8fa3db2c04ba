"""What the end-to-end tests, the demo and the benchmarks drive the miner with.

Only the standard library is used here, and nothing is shared with the miner's own code.
"""
