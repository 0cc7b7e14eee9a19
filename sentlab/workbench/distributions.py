"""What lies behind `sentlab evaluate`'s figures: each item's outcome, and a picture of the similarities."""

from pathlib import Path

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib import rc_context
from matplotlib.figure import Figure

from sentlab.evaluation.bitext import MiningArm
from sentlab.trials.results import Results
from sentlab.workbench import output
from sentlab.workbench.protocol import Protocol

BANDS = ["low", "middling", "high"]


def _items(protocols: dict[str, Protocol], results: dict[str, Results]) -> pd.DataFrame:
    """A pair's value is its similarity, and any other item's is a hit (1), a miss (0) or 1 / its rank."""
    parts = []
    for task, protocol in protocols.items():
        for model in results[task]:
            for name, arm in protocol.sets(results[task], model).items():
                about = {"model": model, "task": task, "set": protocol.name_of(name)}
                values = arm.outcomes if isinstance(arm, MiningArm) else arm.runs[0]
                gold = np.nan if arm.gold is None else arm.gold
                parts.append(
                    pd.DataFrame(about | {"item": range(len(values)), "value": values, "gold": gold})
                )
    return pd.concat(parts, ignore_index=True)


def _picture(pairs: pd.DataFrame) -> Figure:
    """A row for each set and a column for each model. The less the colours overlap, the better."""
    pairs = pairs.assign(label=pd.cut(pairs["gold"], [0, 1 / 3, 2 / 3, 1], labels=BANDS, include_lowest=True))
    sets, models = list(pairs["set"].unique()), list(pairs["model"].unique())
    figure = Figure((1 + 4 * len(models), 0.6 + 1.8 * len(sets)), layout="constrained")
    panels = figure.subplots(len(sets), len(models), sharex="col", squeeze=False)
    for (name, model), some in pairs.groupby(["set", "model"], sort=False):
        panel = panels[sets.index(name), models.index(model)]
        style = {"element": "step", "bins": 40, "palette": "colorblind", "legend": panel is panels[0, 0]}
        sns.histplot(some, x="value", hue="label", ax=panel, **style)
        panel.set(title=f"{name}: {model}", xlabel="similarity", ylabel="pairs")
    return figure


def write(protocols: dict[str, Protocol], results: dict[str, Results], folder: Path) -> None:
    items = _items(protocols, results)
    output.write_csv(folder / "distributions.csv", items)
    by_pairs = [task for task, one in protocols.items() if one.metric in ("spearman", "average precision")]
    if by_pairs:
        with rc_context({"text.parse_math": False}):  # a name is no formula
            _picture(items[items["task"].isin(by_pairs)]).savefig(folder / "distributions.png")
