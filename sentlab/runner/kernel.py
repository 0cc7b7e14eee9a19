"""Executing one notebook with papermill, in sentlab's own interpreter."""

import asyncio
import logging
import math
import re
import sys
import threading
import time
from pathlib import Path
from typing import Any

import nbformat
import papermill
from jupyter_client.kernelspec import KernelSpec
from jupyter_client.manager import AsyncKernelManager
from nbclient.exceptions import DeadKernelError

from sentlab.core import record
from sentlab.core.notebooks import INJECTED, tags
from sentlab.runner.parameters import declared_in

# glibc hands large blocks back to the system as soon as they are freed, and training then pays to
# fault the same memory in again at every step. Other C libraries ignore these settings.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(2**30)}
# torch and transformers make a million objects, through which Python's collector would walk again and again.
COLLECT_LESS_OFTEN = "__import__('gc').set_threshold(50_000)"
TIME_TO_SAVE = 15  # seconds, before an interrupt is repeated
INTERRUPTED = threading.Event()  # passes Ctrl-C on to the kernels that other threads look after


class NotebookFailed(Exception):
    def __init__(self, message: str, bad_input: bool = False) -> None:
        super().__init__(message)
        self.bad_input = bad_input


def _manager(environment: dict[str, str], folder: Path, deadline: float) -> type[AsyncKernelManager]:
    class OwnKernel(AsyncKernelManager):
        """Ignores installed kernels: one called python3 may belong to another environment."""

        timer: asyncio.Task[None] | None = None

        @property
        def kernel_spec(self) -> KernelSpec:
            launch = ["-m", "ipykernel_launcher", "-f", "{connection_file}", "--log-level=CRITICAL"]
            first = COLLECT_LESS_OFTEN
            # Modules in the caller's folder can be imported too, after those in the kernel's.
            if folder != Path.cwd():
                first += f"; __import__('sys').path.append({str(Path.cwd())!r})"
            return KernelSpec(argv=[sys.executable, *launch, "-c", first], language="python")

        async def start_kernel(self, **options: Any) -> None:  # type: ignore[override]
            await super().start_kernel(
                **options | {"env": KEEP_FREED_MEMORY | environment, "cwd": str(folder)}
            )
            self.timer = asyncio.create_task(self._stop_in_time())

        async def _stop_in_time(self) -> None:
            """As Ctrl-C would, so that training saves a checkpoint. A kernel between two cells ignores it."""
            while time.monotonic() < deadline and not INTERRUPTED.is_set():
                await asyncio.sleep(0.2)
            while self.has_kernel and not self.shutting_down:
                await self.interrupt_kernel()
                await asyncio.sleep(TIME_TO_SAVE)

        async def cleanup_resources(self, restart: bool = False) -> None:  # type: ignore[override]
            if self.timer:
                self.timer.cancel()
            await super().cleanup_resources(restart)

    return OwnKernel


def _announce(cell: Any, **_: Any) -> None:
    if cell.cell_type == "markdown" and (heading := re.search(r"^##+ (.+)", cell.source, re.MULTILINE)):
        print(f"  {heading[1]}", file=sys.stderr, flush=True)


def _with_parameters(source: Path, parameters: dict[str, Any]) -> Any:
    """papermill's own injection knows only one parameters cell, and turns a tuple into a text."""
    notebook = nbformat.v4.upgrade(nbformat.read(source, as_version=4))
    cells = notebook.cells = [cell for cell in notebook.cells if not (parameters and INJECTED in tags(cell))]
    first, *later = [at for at, cell in enumerate(cells) if "parameters" in tags(cell)] or [-1]
    for at in reversed([first, *later]):
        names = parameters if at == first else declared_in(cells[at].source, source)
        if lines := [f"{name} = {value!r}" for name, value in parameters.items() if name in names]:
            code = "\n".join(["# Parameters", *lines])
            cells.insert(at + 1, nbformat.v4.new_code_cell(code, metadata={"tags": [INJECTED]}))
    return notebook


def execute(
    source: Path,
    target: Path,
    parameters: dict[str, Any],
    environment: dict[str, str],
    quiet: bool = False,
    folder: Path | None = None,
    deadline: float = math.inf,
    checking: bool = False,
) -> None:
    """Run `source` in `folder` and save it as `target`, whether it succeeds or raises `NotebookFailed`.

    `checking` leaves out Play and the exercises, and goes on after a cell that fails.
    """
    # papermill reads braces in a path as a template, so it only sees copies under a plain name.
    notebook = _with_parameters(source, parameters)
    if checking:
        notebook.cells = [cell for cell in notebook.cells if not tags(cell) & {"play", "exercise"}]
    nbformat.write(notebook, target)
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    crash = None
    try:
        papermill.execute_notebook(
            target,
            target,
            kernel_name="python3",
            language="python",
            progress_bar=False,
            allow_errors=checking,
            kernel_manager_class=_manager(environment, folder or Path.cwd(), deadline),
            on_cell_start=None if quiet else _announce,
        )
    except papermill.PapermillExecutionError:
        pass  # found below, together with the sys.exit(0) that papermill takes for success
    except DeadKernelError:
        crash = "the kernel died (killed, or out of memory?)"
    except (RuntimeError, nbformat.ValidationError) as error:
        crash = str(error)
    notebook = nbformat.read(target, as_version=4)
    facts = notebook.metadata.get("papermill", {})
    facts["parameters"] = record.plain(parameters)
    for key in ("input_path", "output_path"):
        facts.pop(key, None)
    nbformat.write(notebook, target)
    _raise_if_failed(notebook, crash)


def _raise_if_failed(notebook: Any, crash: str | None) -> None:
    started = [
        cell
        for cell in notebook.cells
        if cell.cell_type == "code" and cell.metadata.get("papermill", {}).get("start_time")
    ]
    for number, cell in enumerate(started, 1):
        first_line = cell.source.strip().partition("\n")[0]
        place = f"code cell {number} ({first_line:.60})"
        # Under %%capture or %run, the kernel shows an error and yet reports that the cell went well.
        errors = [output for output in cell.outputs if output.output_type == "error"]
        if (errors and "raises-exception" not in tags(cell)) or cell.metadata.papermill.get("exception"):
            error: dict[str, str] = errors[0] if errors else {}
            if error.get("ename") in ("InputError", "MissingData", "NoEvidence"):
                raise NotebookFailed(error["evalue"], bad_input=True)
            if errors or not crash:
                raise NotebookFailed(f"{place}: {error.get('ename', 'Error')}: {error.get('evalue', '')}")
    if crash:
        raise NotebookFailed(f"{place}: {crash}" if started else crash)
