"""A picture of a run's losses."""

import json
from pathlib import Path

from matplotlib.figure import Figure


def draw_curves(log: Path, picture: Path) -> None:
    rows = [json.loads(line) for line in log.read_text("utf-8").splitlines()]
    names = sorted({name for row in rows for name in row} - {"step", "tokens"})
    figure = Figure(figsize=(12, 9), layout="constrained")
    for index, name in enumerate(names, 1):
        axes = figure.add_subplot(-(-len(names) // 3), 3, index, title=name, xlabel="step")
        axes.plot(*zip(*((row["step"], row[name]) for row in rows if name in row), strict=True))
    figure.savefig(picture)
