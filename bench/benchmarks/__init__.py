"""One module for each group of speed and memory targets."""
