"""report.html, as Chromium renders it."""

import html
import re

import numpy as np
import pytest
from support import blobs, fashion, first_of_each, read, rendered

pytestmark = pytest.mark.slow


def test_it_shows_every_part_with_its_pictures(cli):
    images, truth = fashion(1000)
    stack = cli.array(images)
    out = cli.job("classify", stack, "--labels", cli.table("id,label", first_of_each(truth, 2)))
    page = rendered(out)
    headings = ["How many of each", "Map", "Classes", "Unlike any label", "Which classes are alike"]
    assert re.findall("<h2>(.*?)</h2>", page) == headings
    assert page.count('aria-label="Signed features"') == 10 and page.count('class="tile"') > 200
    assert not re.search("https?:", (out / "report.html").read_text())
    assert rendered(cli.job("suggest", stack, "-n", 7)).count("<canvas") == 7
    assert "Least sure" in rendered(cli.job("apply", out / "model.fewsight", stack))


def test_it_shows_the_parts_and_names_the_features(cli, album, labels):
    options = ("--features", "resnet-50:probabilities", "--parts", 6, "--input-size", 64, "--sparse", 6)
    out = cli.job("classify", album, "--labels", labels, *options)
    page = rendered(out)
    assert page.count("Parts it relies on") == 2
    assert all(html.escape(row["feature"], quote=False) in page for row in read(out / "signs.csv"))


def test_labels_ids_and_column_names_stay_text(cli):
    x, _ = blobs(60, 4)
    names = ["<img src=x onerror=alert(1)>", "</script><b>", "{data} <!-- & {js}"]
    matrix = cli.table("id,<u>a,<u>b,<u>c,<u>d", [(f"<s>{i}", *row) for i, row in enumerate(x)])
    page = rendered(
        cli.job("classify", matrix, "--labels", cli.table("id,label", [(f"<s>{i}", n) for i, n in enumerate(names)]))
    )
    text = re.sub(r'="[^"]*"', "", page)
    assert all(html.escape(name) in text for name in [*names, "<s>0", "<u>"])
    assert not re.search("<(img|s|u)[ >]", text)


def test_it_stays_under_10_mb_for_many_classes_of_noise(cli):
    noise = 255 * np.random.default_rng(0).integers(0, 2, (2400, 96, 96, 3), np.uint8)
    labels = cli.table("id,label", [(i, f"{i}" + "<" * 500) for i in range(1200)])
    out = cli.job("classify", cli.array(noise), "--labels", labels, "--features", "hog")
    assert (out / "report.html").stat().st_size < 10e6
