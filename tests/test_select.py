"""select: the features that matter, and a model that needs no others."""

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from support import column, read, rendered


def planted(count, seed, classes=2):
    """Only the first four of 60 columns say anything."""
    rng, y = np.random.default_rng(seed), np.arange(count) % classes
    x = rng.normal(size=(count, 60))
    x[:, :4] += 2 * np.array([[1, -1, 1, -1], [-1, 1, -1, 1], [1, 1, -1, -1]])[y] / 2
    return x * np.logspace(-2, 3, 60), y


def chosen(out):
    return [row["feature"] for row in read(out / "selected.csv")]


@pytest.mark.parametrize("classes", [2, 3])
def test_it_finds_the_planted_columns_whatever_their_units(cli, classes):
    (x, y), (new, truth) = planted(240, 0, classes), planted(300, 1, classes)
    names = [f"<g{j}>" for j in range(60)]
    table = cli.table(",".join(["id", *names]), [(f"s{i}", *row) for i, row in enumerate(x)])
    labels = cli.table("id,label", [(f"s{i}", label) for i, label in enumerate(y)])
    out = cli.job("select", table, "--labels", labels)
    assert set(chosen(out)[:4]) == set(names[:4]) and len(chosen(out)) <= 30
    assert "&lt;g0&gt;" in rendered(out)

    out = cli.job("select", table, "--labels", labels, "--keep", 4)
    assert (
        np.mean(column(cli.job("apply", out, cli.table(",".join(names[:4]), new[:, :4]))).astype(int) == truth) > 0.85
    )


def test_the_intersection_kernel_follows_a_curve(cli):
    x = np.random.default_rng(0).uniform(size=(800, 12))
    y = (abs(x[:, 5] - 0.5) < 0.25).astype(int)
    labels = cli.table("id,label", enumerate(y[:400]))
    for kernel, low, high in (("linear", 0, 0.7), ("intersection", 0.93, 1)):
        out = cli.job("select", cli.array(x), "--labels", labels, "--kernel", kernel)
        assert low <= np.mean(column(out)[400:].astype(int) == y[400:]) <= high
    assert chosen(out)[0] == "5"


def test_noise_is_not_reported_as_skill(cli):
    x = np.random.default_rng(0).normal(size=(80, 3000))
    said = cli.run("select", cli.array(x), "--labels", cli.array(np.arange(80) % 2), "--keep", 20, "-o", cli.fresh())
    assert float(said.stderr.split("% right")[0].split()[-1]) < 68


def test_sparse_and_dense_agree_on_any_number_of_threads(cli, tmp_path):
    rng, y = np.random.default_rng(0), np.arange(200) % 2
    x = rng.poisson(0.1, (200, 80)).astype(float)
    x[:, 7] += 3 * y
    scipy.io.mmwrite(tmp_path / "x.mtx", scipy.sparse.coo_matrix(x))
    outs = [cli.job("select", tmp_path / "x.mtx", "--labels", cli.array(y), "--threads", n) for n in (1, 2)]
    assert (outs[0] / "model.fewsight").read_bytes() == (outs[1] / "model.fewsight").read_bytes()
    assert chosen(outs[0])[0] == chosen(cli.job("select", cli.array(x), "--labels", cli.array(y)))[0] == "7"


def test_refusals(cli):
    x, y = planted(20, 0)
    cli.refuses("select", cli.array(x), "--labels", cli.array(y), "--keep", 61, naming="60 features")
    cli.refuses("select", cli.array(x), "--labels", cli.array(0 * y), naming="at least 2")
