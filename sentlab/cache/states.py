"""The states of frozen layers: computed once for each text, and kept on disk for every model that has them.

A folder for each set of lower weights holds two files that only grow. `states` has each text's checksum
and numbers, and `index` says where. Nothing is believed without its checksum, so damage of any kind
costs only the time to compute a text again.
"""

import os
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import torch
import xxhash
from filelock import FileLock, Timeout
from torch import Tensor

from lib.engine.device import device_of
from lib.engine.frozen import Frozen
from lib.engine.model import TextModel
from lib.engine.packing import BATCH_TOKENS, Tokens, token_batches
from lib.engine.progress import progress
from lib.errors import InputError, JobFailed
from lib.sbert.quantised import Int8Encoder
from sentlab.cache.fingerprint import fingerprint

Model = TypeVar("Model", bound=TextModel)
ENTRY, ENTRY_BYTES = "<16sQ", 24  # a text's name, and where its record starts
CHECKSUM = 8  # bytes
LOTS = 64  # texts fall into lots by name, and a process locks the lots that it is computing
CLAIM = 4  # batches' worth of lots taken at a time: enough to sort by length, and leave others work
# All that the lower layers' states depend on, besides weights and code.
SETTINGS = ("model_type", "num_attention_heads", "hidden_act", "activation", "layer_norm_eps", "pad_token_id")


def freeze(encoder: Model, layers: int, folder: Path, mixed_precision: bool = False) -> Model:
    """Fix a bi- or cross-encoder's embeddings and first `layers`, and keep their states in `folder`."""
    if isinstance(encoder, Int8Encoder):
        raise InputError("An int8 encoder's layers can't be frozen. Load it without int8.")
    encoder.freeze(Stored(encoder.backbone, layers, folder, mixed_precision))
    return encoder


def _name(text: Tokens) -> bytes:
    return xxhash.xxh3_128_digest(np.array(text, "<i4").data)


def _checksum(name: bytes, states: np.ndarray) -> bytes:
    """It covers the name too, or a damaged index could pass off another text's states."""
    return xxhash.xxh3_64_digest(states.data, seed=int.from_bytes(name[:8]))


class Store:
    """Arrays by name. Reading takes no lock, and maps no file, so it holds no memory."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.starts, self.index_read = folder, dict[bytes, int](), 0

    def refresh(self) -> None:
        """Learn what has been added, by any process. A later entry replaces an earlier one."""
        with suppress(FileNotFoundError), (self.folder / "index").open("rb") as file:
            start = self.index_read if self.index_read <= file.seek(0, os.SEEK_END) else 0
            file.seek(start)
            entries = file.read()
            whole = len(entries) - len(entries) % ENTRY_BYTES
            self.starts.update(struct.iter_unpack(ENTRY, entries[:whole]))
            self.index_read = start + whole

    def read(self, wanted: Iterable[tuple[bytes, np.ndarray]]) -> set[bytes]:
        """Fill each array with the states of that name. Returns the names that it found intact."""
        found = set()
        with suppress(FileNotFoundError), (self.folder / "states").open("rb") as file:
            end = file.seek(0, os.SEEK_END)
            for name, states in wanted:
                start = self.starts.get(name, end)
                if start + CHECKSUM + states.nbytes <= end:
                    file.seek(start)
                    checksum, _ = file.read(CHECKSUM), file.readinto(states.data)
                    if checksum == _checksum(name, states):
                        found.add(name)
        return found

    def add(self, records: Iterable[tuple[bytes, np.ndarray]]) -> None:
        with FileLock(self.folder / "adding.lock"):
            starts = {}
            with (self.folder / "states").open("ab") as file:
                for name, states in records:
                    starts[name] = file.tell()
                    file.write(_checksum(name, states))
                    file.write(states.data)
            with (self.folder / "index").open("ab") as file:
                file.truncate(file.tell() - file.tell() % ENTRY_BYTES)  # half an entry, from a killed process
                file.write(b"".join(struct.pack(ENTRY, *entry) for entry in starts.items()))
        self.starts.update(starts)

    @contextmanager
    def claim(self, lots: dict[int, dict[bytes, Tokens]], tokens: int) -> Iterator[dict[bytes, Tokens]]:
        """Take about so many tokens out of `lots`, from those that nobody else is computing.

        It waits only while it holds no lock, so processes can't block each other for good.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        mine: dict[bytes, Tokens] = {}
        with ExitStack() as locks:
            for lot in list(lots):
                with suppress(Timeout):
                    locks.enter_context(FileLock(self.folder / f"{lot}.lock", timeout=0))
                    tokens -= sum(len(text.ids) for text in lots[lot].values())
                    mine |= lots.pop(lot)
                if tokens <= 0:
                    break
            if not mine:
                lot, mine = lots.popitem()
                locks.enter_context(FileLock(self.folder / f"{lot}.lock"))
            yield mine


class Stored(Frozen):
    not_in_key = ("folder", "_open")

    def __init__(self, backbone: Any, layers: int, folder: Path, mixed_precision: bool = False) -> None:
        super().__init__(backbone, layers, mixed_precision)
        self.folder = Path(folder).absolute()
        self._open: tuple[list[Tensor], list[tuple[int, int]], Store] | None = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_open": None}

    @property
    def store(self) -> Store:
        """That of the lower weights as they are now, even if they were moved or overwritten."""
        if self._open is None or self._open[1] != _marks(self._open[0]):
            weights: list[Tensor] = list(self.lower.parameters())
            settings = [getattr(self.body.config, name, None) for name in SETTINGS]
            values = [weight.detach() for weight in weights]
            key = fingerprint(values, settings, device_of(self.body).type, self.bf16, Frozen)
            self._open = weights, _marks(weights), Store(self.folder / key)
        return self._open[2]

    def _empty(self, tokens: int) -> np.ndarray:
        return np.empty((tokens, self.body.config.hidden_size), np.float32)

    def _missing(self, texts: dict[bytes, Tokens]) -> dict[bytes, Tokens]:
        self.store.refresh()
        found = self.store.read((name, self._empty(len(text.ids))) for name, text in texts.items())
        return {name: text for name, text in texts.items() if name not in found}

    def prepare(self, tokens: Sequence[Tokens]) -> None:
        missing = self._missing({_name(text): text for text in tokens})
        if not missing:
            return
        lots: dict[int, dict[bytes, Tokens]] = {}
        for name, text in missing.items():
            lots.setdefault(name[0] % LOTS, {})[name] = text
        store, budget = self.store, BATCH_TOKENS[device_of(self.body).type]
        with self.computing() as compute, progress("frozen layers", len(missing), unit="text") as bar:
            while lots:
                with store.claim(lots, CLAIM * budget) as claimed:
                    todo = list(self._missing(claimed).items())  # another process may have been here
                    bar.update(len(claimed) - len(todo))
                    for batch in token_batches([len(text.ids) for _, text in todo], budget):
                        names, texts = zip(*(todo[i] for i in batch), strict=True)
                        store.add(zip(names, _each(compute(texts).cpu().numpy(), texts), strict=True))
                        bar.update(len(batch))

    def states(self, batch: Sequence[Tokens]) -> Tensor:
        states, names = self._empty(sum(len(text.ids) for text in batch)), list(map(_name, batch))
        wanted = list(zip(names, _each(states, batch), strict=True))
        if self.store.read(wanted) != set(names):
            self.prepare(batch)
            if self.store.read(wanted) != set(names):
                raise JobFailed(f"What is written to {self.store.folder} can't be read back.")
        return torch.from_numpy(states).to(device_of(self.body))


def _marks(weights: Sequence[Tensor]) -> list[tuple[int, int]]:
    return [(weight.data_ptr(), weight._version) for weight in weights]


def _each(states: np.ndarray, batch: Sequence[Tokens]) -> list[np.ndarray]:
    """A view of each text's rows."""
    return np.split(states, np.cumsum([len(text.ids) for text in batch[:-1]], dtype=int))
