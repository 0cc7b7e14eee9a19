"""What a kernel has run so far."""

from IPython import get_ipython

from sentlab.core.notebooks import lessons, read_cells

INJECTED = "# Parameters\n"  # begins the cell that papermill adds. `Run` knows what it has changed


def was_injected(name: str) -> bool:
    """Whether papermill or `sentlab run` has set this parameter."""
    shell = get_ipython()
    cells = shell.history_manager.input_hist_raw if shell else []
    return any(text.startswith(INJECTED) and f"\n{name} = " in text for text in cells)


def ran_only_cells_of(lesson: str) -> bool:
    """Whether it has run a lesson as it is shipped, and nothing else."""
    shell, path = get_ipython(), lessons().get(lesson)
    if not shell or not path:
        return False
    own = {cell["source"].strip() for cell in read_cells(path)}
    executed = [text.strip() for text in shell.history_manager.input_hist_raw if text.strip()]
    return bool(executed) and all(text in own or text.startswith(INJECTED) for text in executed)
