"""What a notebook shows. Text and pictures need no script, so they survive saving and export."""

from __future__ import annotations

import base64
from html import escape


def text(report: str) -> str:
    # Colours are inherited, to suit any theme. A table must scroll rather than wrap.
    style = "font-family: var(--jp-code-font-family, monospace); white-space: pre; overflow-x: auto; line-height: 1.3"
    return f'<pre style="{style}">{escape(report)}</pre>'


def picture(svg: bytes, description: str) -> str:
    # As an image, the picture's styles and ids cannot reach the notebook's.
    source = "data:image/svg+xml;base64," + base64.b64encode(svg).decode()
    style = "max-width: 100%; margin-top: 1em; background: white; border-radius: 4px"
    return f'<img src="{source}" alt="{escape(description)}" style="{style}">'


class Explorer:
    """pconv's HTML page, which shows inline when it is the value of a notebook's cell."""

    def __init__(self, page: str, height: int) -> None:
        self._page = page
        self._height = int(height)

    def __repr__(self) -> str:
        return '<pconv explorer: outside a trusted notebook, use save("report.html")>'

    def _repr_html_(self) -> str:
        style = f"width: 100%; height: {self._height}px; border: 1px solid #8888"
        frame = f'<iframe title="pconv explorer" sandbox="allow-scripts allow-downloads" style="{style}"'
        return f'<div>{frame} srcdoc="{escape(self._page)}"></iframe></div>'
