"""An IPython extension: a lesson's cell that is run too early says which cell to run first.

It must work before the lesson has imported anything, so an install adds startup/sentlab_guide.py to
the environment's IPython. It changes only how a NameError is shown, and only in a lesson's cells.
"""

import ast
import re
from difflib import get_close_matches
from typing import Any

SET_UP = "Run the cells under “Set-up” first."


def defines(source: str, name: str) -> bool:
    """Whether a cell binds this name outside its functions."""
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            bound = [statement.name]
        else:
            nodes = list(ast.walk(statement))
            bound = [x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)]
            bound += [x.asname or x.name for x in nodes if isinstance(x, ast.alias)]
        if name in bound:
            return True
    return False


def advice(source: str, name: str, is_set_up: bool) -> str:
    """Empty unless `source` is much like a lesson's cell, and an earlier cell defines `name`."""
    from sentlab.core.notebooks import lessons, read_cells

    for path in lessons().values():
        heading, defined_under = "", ""
        for cell in read_cells(path):
            if cell["kind"] == "markdown":
                heading = [heading, *re.findall(r"^#+ (.+)", cell["source"], re.MULTILINE)][-1]
            elif defined_under and get_close_matches(source.strip(), [cell["source"]], cutoff=0.8):
                if not is_set_up or defined_under == "Set-up":
                    return SET_UP
                return f"{name} is not defined yet. Run the cells under “{defined_under}” first."
            elif defines(cell["source"], name):
                defined_under = heading
    return ""


def _show(shell: Any, kind: type, error: Any, traceback: Any, tb_offset: int | None = None) -> None:
    source = shell.history_manager.input_hist_raw[-1]
    if error.name and (line := advice(source, error.name, "run" in shell.user_ns)):
        error._render_traceback_ = lambda: [line]
    shell.showtraceback((kind, error, traceback), tb_offset=tb_offset)


def load_ipython_extension(shell: Any) -> None:
    if not shell.custom_exceptions:  # IPython has room for only one such handler
        shell.set_custom_exc((NameError,), _show)
