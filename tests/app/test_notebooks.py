"""Results as notebooks show them, and as data frames."""

import re

import pytest
from results import results_with_tables

from cubecut import exact, numeric
from cubecut.runtime.table import Tabular


def kinds_of(base):
    return {base}.union(*map(kinds_of, base.__subclasses__()))


def test_every_result_with_a_table_has_a_frame(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    results = results_with_tables()
    assert kinds_of(Tabular) <= {kind for result in results for kind in type(result).__mro__}
    for result in results:
        frame, table = result.to_pandas(), result.table()
        if isinstance(result, numeric.Sweep | exact.Atlas):  # these give all their rows
            frame = table.to_pandas()
        assert (list(frame.columns), len(frame)) == (list(table.columns), len(table.rows))
        assert len(repr(result)) < 200 and re.search("<table|<pre>", result._repr_html_())


@pytest.mark.parametrize(("target", "noun"), [("P123", "rows"), ("circle:40", "points")])
def test_an_inspection_states_its_accuracy(target, noun):
    found = numeric.inspect(numeric.train(target, epochs=20))
    shown, (own, as_steps) = found._repr_html_(), vars(found.correct).values()
    assert f"right at {own} of {found.target.row_count} training {noun}" in shown
    assert f"(each sigmoid replaced by a step) at {as_steps}" in shown
