"""Draws docs/performance.svg from the tables of docs/performance.md that compare Lochan with peers."""

import matplotlib
from matplotlib.figure import Figure
from measure import ROOT

HEADER = "| Work | Lochan | Peers | Ratio |"
INK = "#6e7781"


def read_ratios(page: str) -> dict[str, float]:
    ratios = {}
    for block in page.split("\n\n"):
        for line in block.splitlines()[2:] if block.startswith(HEADER) else []:
            work, _, _, ratio = (cell.strip() for cell in line.strip("|").split("|"))
            if ratio:
                ratios[work.replace("`", "")] = float(ratio)
    return ratios


def main() -> None:
    ratios = read_ratios((ROOT / "docs/performance.md").read_text(encoding="utf-8"))
    matplotlib.rcParams.update(
        {"svg.fonttype": "none", "svg.hashsalt": "lochan", "font.family": "sans-serif", "font.size": 9}
    )
    figure = Figure(figsize=(7.5, 0.24 * len(ratios) + 0.8), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(list(ratios), list(ratios.values()), height=0.65, color="#1f7a8c")
    axes.bar_label(bars, fmt="%.2f", padding=3, color=INK)
    axes.axvline(1, color=INK, linewidth=1, linestyle="--")
    axes.set_xlabel("Lochan's time over the fastest peer's; shorter is faster", color=INK)
    axes.set_ylim(len(ratios) - 0.4, -0.6)
    axes.tick_params(colors=INK, length=0)
    axes.spines[:].set_visible(False)
    figure.savefig(ROOT / "docs/performance.svg", transparent=True, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main()
