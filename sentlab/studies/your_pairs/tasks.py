"""Public pairs that stand in for a reader's file. Neither set is among MiniLM's listed training data."""

from pathlib import Path

import numpy as np
import pandas as pd

from sentlab.data.source import Data
from sentlab.data.splits import assign_sides
from sentlab.workbench.split import SHARES


def medical(data: Data, count: int) -> pd.DataFrame:
    """Two medical questions, and whether they ask the same."""
    table = data.table("medical_questions", "train").head(count)
    return table.iloc[:, :3].set_axis(["text_a", "text_b", "label"], axis=1)


def exam(data: Data, count: int) -> pd.DataFrame:
    """RACE's questions with their right answers, and without the articles. Each is from another article."""
    table = data.table("race", "train").sample(frac=1, random_state=0).drop_duplicates("article").head(count)
    answers = [
        options["ABCD".index(right)] for options, right in zip(table["options"], table["answer"], strict=True)
    ]
    return pd.DataFrame({"text_a": table["question"].tolist(), "text_b": answers, "label": 1.0})


def sides(pairs: pd.DataFrame) -> list[pd.DataFrame]:
    """Train, dev and test as `sentlab improve` deals them, however few the pairs are."""
    side, _ = assign_sides(pairs, np.array(list(SHARES.values())), balanced=True)
    return [pairs[side == i].reset_index(drop=True) for i in range(len(SHARES))]


def write_as_it_arrives(pairs: pd.DataFrame, path: Path) -> None:
    """With a title, semicolons, labels in words, and four rows that someone added in a hurry."""
    hurried = [
        ("Is the pool open?", "", "yes"),
        ("Is the pool open?", "Can I swim today?", "?"),
        ("Where is the gate?", "How do I get in?", "YES"),
        ("How do I get in?", "Where is the gate?", "no"),
    ]
    worded = pairs.assign(label=pairs["label"].map({0: "no", 1: "yes"}))
    rows = pd.concat([pd.DataFrame(hurried, columns=pairs.columns), worded])
    body = rows.to_csv(sep=";", index=False, header=["Question 1", "Question 2", "Duplicate?"])
    path.write_text(f"Questions that we compared\n\n{body}", encoding="utf-8")
