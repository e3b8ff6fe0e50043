"""`%pconv` and `%%pconv`."""

from __future__ import annotations

from typing import Any

from ._profile import Profile
from ._record import Recording

__pconv_hidden__ = True


def register(shell: Any) -> None:
    def pconv(line: str, cell: str | None = None, local_ns: dict[str, Any] | None = None) -> Profile:
        """Records a statement or a cell, and gives the profile.

        %pconv work()

        %%pconv
        work()
        """
        lines = shell.transform_cell(line)
        if cell is not None:
            # The first line of the cell is the magic's, and IPython drops the empty lines after it.
            empty_lines = cell[: len(cell) - len(cell.lstrip())].count("\n")
            lines = lines.rstrip("\n") + "\n" * (1 + empty_lines) + shell.transform_cell(cell)
        number = len(shell.history_manager.input_hist_raw) - 1
        code = compile(lines, shell.compile.cache(lines, number), "exec", dont_inherit=True)
        with Recording() as recording:
            exec(code, shell.user_global_ns, local_ns)
        return recording.profile

    # As IPython's decorators of these names do: the statement sees a calling function's variables,
    # and its braces and dollar signs stay as they are.
    vars(pconv).update(needs_local_scope=True, _ipython_magic_no_var_expand=True)
    shell.register_magic_function(pconv, magic_kind="line_cell")
