import json

import pytest

from cubecut.report import write_report
from cubecut.report.frames import view_data
from cubecut.study import study


def test_the_page_does_not_grow_with_the_epochs():
    short, long = (
        len(json.dumps(view_data(study("P123", source="P12", epochs=e))))
        for e in (20_000, 1_000_000)
    )
    assert long < 1.2 * short


@pytest.mark.parametrize(
    ("target", "kind"),
    [
        ("P12", "plane"),
        ("x1", "projection"),
        ("P1234", "projection"),
        ("majority:9", "logits"),
        ("moons:40", "plane"),
    ],
)
def test_every_kind_of_target_has_a_view(target, kind):
    view = view_data(study(target, epochs=20))
    assert (view["kind"], view["frames"][0]["epoch"], view["frames"][-1]["epoch"]) == (kind, 0, 20)


def test_names_stay_text(tmp_path):
    (path := tmp_path / "f.csv").write_text(
        "</script><img src=x>,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n"
    )
    page = write_report(study(path, epochs=5), tmp_path / "report.html").read_text("utf-8")
    assert "<img src=x>" not in page
    assert "&lt;img src=x&gt;" in page
