"""What a model misses of a user's pairs. The tokenizer alone tells, so a cached run says the same."""

from dataclasses import dataclass

import pandas as pd

from lib.engine.encoder import SentenceEncoder
from lib.engine.model import CHUNK
from lib.engine.text import Text
from lib.sbert import CrossEncoder
from sentlab.data.splits import sentences
from sentlab.readers.cells import in_rows


@dataclass
class Legibility:
    pairs: int
    unreadable: list[int]  # rows with a text that is mostly unknown tokens
    truncated: int  # distinct inputs: texts, or a cross-encoder's pairs
    inputs: str  # "12 distinct texts"
    max_length: int

    @property
    def hopeless(self) -> bool:
        return 2 * len(self.unreadable) > self.pairs

    def notices(self, model: str, file: str) -> list[str]:
        lines = []
        if self.truncated:
            lines.append(
                f"{model} reads {self.max_length} tokens at most, so {self.truncated:,} of {self.inputs} "
                f"of {file} were truncated."
            )
        if self.unreadable:
            lines.append(
                f"{model} can't read {len(self.unreadable):,} of the {self.pairs:,} pairs of {file} "
                f"({in_rows(self.unreadable)}): its tokenizer lacks most of a text's characters. Its scores "
                "for those pairs mean little."
            )
        return lines


def legibility(model: SentenceEncoder | CrossEncoder, pairs: pd.DataFrame) -> Legibility:
    texts = pd.Series(sentences(pairs), dtype=object)
    lost = pairs[["text_a", "text_b"]].isin(set(texts[model.reader.unreadable(texts)])).any(axis=1)
    inputs: list[Text]
    if isinstance(model, CrossEncoder):
        reader, unit = model.reader, "pairs"
        inputs = list(set(zip(pairs["text_a"], pairs["text_b"], strict=True)))
    else:
        reader, unit = model.with_prompt("").reader, "texts"
        query, document = model.search_prompts()
        inputs = list({*(query + pairs["text_a"]), *(document + pairs["text_b"])})
    truncated = sum(reader(inputs[start : start + CHUNK])[1] for start in range(0, len(inputs), CHUNK))
    rows = pairs["row"][lost].tolist()
    return Legibility(len(pairs), rows, truncated, f"{len(inputs):,} distinct {unit}", reader.max_length)
