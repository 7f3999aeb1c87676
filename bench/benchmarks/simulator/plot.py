"""Draws each kernel's time beside the peers'."""

from collections.abc import Mapping
from pathlib import Path


def plot_ratios(ratios: Mapping[str, Mapping[str, float]], path: Path) -> None:
    """`ratios` is by peer, and then by kernel."""
    # It takes a second to load, and only this needs it.
    from matplotlib import pyplot, rcParams, ticker

    rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "clmimic"})
    first = next(iter(ratios.values()))
    kernels = sorted(first, key=lambda name: -first[name])
    figure, axes = pyplot.subplots(figsize=(7, 1 + 0.22 * len(kernels)), layout="constrained")
    for (peer, each), marker in zip(ratios.items(), "os", strict=False):
        axes.plot([each[name] for name in kernels], kernels, marker, label=f"against {peer}")
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(ticker.FormatStrFormatter("%.2g"))
    axes.axvline(1, color="grey")
    axes.grid(alpha=0.3)
    axes.set_xlabel("clmimic's time over the peer's: further left is quicker")
    axes.legend()
    figure.savefig(path, metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
