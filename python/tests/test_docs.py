"""The examples in the manual run, and so does the notebook."""

import doctest
import re
from pathlib import Path

import nbclient
import nbformat
import pytest

import swarlife

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/noise.md"])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})  # noqa: S102


def test_the_packages_own_example():
    assert doctest.testmod(swarlife) == (0, 2)


def test_the_notebook_shows_pictures():
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    nbclient.execute(notebook, timeout=300)
    shown = [
        output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])
    ]
    assert sum("image/png" in data for data in shown) >= 2
    assert any("image/gif" in data.get("text/html", "") for data in shown)
