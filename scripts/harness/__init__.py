"""Runs real programs on a driver, on the simulator, or recorded and replayed. The benchmarks share it."""
