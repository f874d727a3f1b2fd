"""Drawing a report's plots."""

import io
from functools import partial
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bayesgrade.core.report import Plot, Series

# Line style and height carry the difference too, for readers who cannot tell the colours apart.
STYLES: dict[str, dict[str, Any]] = {
    "yours": {"color": "#c44601", "linewidth": 1.6},
    "right": {"color": "#054fb9", "linewidth": 1.6, "linestyle": "--", "zorder": 3},
    "context": {"color": "#555555", "linewidth": 1.2},
}
HEIGHTS = {"yours": 0.3, "right": 0.55}


def svg(plot: Plot) -> bytes:
    figure = Figure(figsize=(4.8, 3.2))
    axes = figure.add_axes((0.17, 0.15, 0.8, 0.73))
    for series in plot.series:
        _draw(axes, series)
    axes.set_xlabel(plot.x_label, parse_math=False)
    axes.set_ylabel(plot.y_label, parse_math=False)
    axes.locator_params(nbins=5)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="upper right", ncols=3, frameon=False, columnspacing=1.2)
    content = io.BytesIO()
    figure.savefig(content, format="svg", metadata={"Date": None, "Creator": None})
    return content.getvalue()


def _draw(axes: Axes, series: Series) -> None:
    draw = partial(axes.plot, label=series.label, **STYLES[series.role])
    if series.kind == "dots":
        size = 3 if len(series.x) > 50 else 5
        draw(series.x, series.y, "o", markersize=size, markeredgewidth=0)
    elif series.kind == "line":
        draw(series.x, series.y)
    elif series.kind == "trace":
        draw(series.x, series.y, linewidth=0.7)
    else:
        # Down from a bar to the axis, so that each end can be read off.
        top = HEIGHTS[series.role]
        x = [series.x[0], *series.x, series.x[-1]]
        y = [0, *[top] * len(series.x), 0]
        draw(x, y, transform=axes.get_xaxis_transform())
        axes.set_ylim(bottom=0)
