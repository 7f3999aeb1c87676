"""Runs real programs on a driver, under the recorder and under the replayer. The benchmarks share it."""
