"""The examples of the manual run, each page's as one script."""

import re

import pytest
from conftest import ROOT, python


@pytest.mark.parametrize("page", ["python.md", "conx.md", "scenarios.md", "series.md", "rules.md"])
def test_the_examples_run(page):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)
    assert python("-c", "".join(examples))
