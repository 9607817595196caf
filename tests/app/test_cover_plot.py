"""`plot.cube` for planes through corners."""

from cubecut import exact, plot

SKEW = exact.planes_from(["x + y + z = 1", "x + y + z = -1", "x + y - 2z = 0"])


def labels(ax):
    return sorted(text.get_text() for text in ax.texts if text.get_text()[0].isdigit())


def legend(ax):
    return [text.get_text() for text in (ax.get_legend() or ax.figure.legends[0]).get_texts()]


def test_each_corner_names_the_planes_through_it():
    ax = plot.cube(SKEW)
    assert labels(ax) == list("11122233")
    assert "missed, or wrongly covered" not in legend(ax)


def test_planes_that_miss_corners_are_a_cover_only_if_asked():
    assert "required and cut" in legend(plot.cube(SKEW[:2]))
    assert "missed, or wrongly covered" in legend(plot.cube(SKEW[:2], cover=True))
