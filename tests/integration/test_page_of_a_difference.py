"""The page of `diff`, in Chromium and in Firefox."""

import base64
import gzip
import json
import shutil

import numpy as np
import pytest
from browser import DESK, PHONE, Page, chromium, firefox
from support import RETRAINING, TOYS

from cubecut import numeric
from cubecut.proofs import Certificate, check
from cubecut.report import write_report

OLD = "(x1 ^ x2) | (x3 & x4)"
MARKUP = "<img src=x onerror=alert(1)>$x^$.npz"


@pytest.fixture(scope="module", params=[chromium, firefox])
def browser(request):
    with request.param() as opened:
        yield opened


@pytest.fixture(scope="module")
def pages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    after = shutil.copy(TOYS / "after.npz", folder / MARKUP)
    before, new = TOYS / "before.npz", f"({OLD}) ^ (x5 & x6 & x7 & x8)"
    wide = np.random.default_rng(0).normal(size=(520, 4))
    turned = np.vstack([wide[:-1], -wide[-1]])
    ends = [
        numeric.Network.of_weights(W, np.zeros(520), np.ones(520), 0, activation="relu")
        for W in (wide, turned)
    ]
    results = {
        "wide": numeric.diff(*ends, time_limit=5),
        "tuned": numeric.diff(before, after, OLD, new, n=16, activation="relu"),
        "seeds": numeric.diff(before, TOYS / "before-other-seed.npz", activation="relu"),
        "run": numeric.diff(numeric.train("P123", init=RETRAINING["start"], old_task="P12")),
    }
    return {name: write_report(each, folder / f"{name}.html") for name, each in results.items()}


def test_a_fine_tuning_shows_its_planes_units_and_differences(browser, pages):
    page = Page(browser, pages["tuned"])
    assert "exactly 1,433 of the 2^16 inputs" in page.text("#finding")
    assert page.each("#planes img, #where img", "e.naturalWidth > 0") == [True] * 3
    changes = page.each("#units [data-label=change]")
    assert (changes.count("kept"), changes.count("turned")) == (28, 4)
    assert page.each("#where [data-label=broken]")[0] == "1433"


def test_the_last_unit_of_a_wide_network_comes_first_if_it_changed(browser, pages):
    assert Page(browser, pages["wide"]).each("#units td")[:3] == ["520", "520", "turned"]


def test_a_files_name_stays_text(browser, pages):
    page = Page(browser, pages["tuned"])
    assert page.text("h1") == f"before.npz against {MARKUP}"
    assert page.each("img[onerror]") == []


def test_the_certificate_that_it_offers_is_valid(browser, pages):
    (link,) = Page(browser, pages["tuned"]).each("#verdict a", "e.href")
    content = base64.b64decode(link.split(",", 1)[1])
    document = json.loads(gzip.decompress(content) if content[:2] == b"\x1f\x8b" else content)
    assert document["claims"][-1]["in_all"] == [1433, 1433]
    assert check(Certificate(document))


def test_two_seeds_show_their_circuits_and_no_differences(browser, pages):
    page = Page(browser, pages["seeds"])
    assert "Are they the same solution?" in page.text("#finding")
    assert len(page.each("#circuits pre")) == 2
    assert "h25 = relu(" in page.each("#circuits pre")[0] and "14 and 25" in page.text("#finding")
    assert page.each("#where") == []


def test_a_run_is_drawn_on_two_cubes_side_by_side(browser, pages):
    page = Page(browser, pages["run"])
    assert page.each("#units [data-label=change]") == ["turned", "turned", "recruited"]
    left, right = page.each("#planes img", "e.getBoundingClientRect().toJSON()")
    assert left["top"] == right["top"] and left["right"] <= right["left"]


@pytest.mark.parametrize("screen", [DESK, PHONE])
def test_each_page_fits_its_screen_and_works_offline(pages, screen):
    with chromium() as browser:
        for path in pages.values():
            page = Page(browser, path, screen)
            assert page.js("document.documentElement.scrollWidth") <= screen[0]
            page.assert_quiet()
