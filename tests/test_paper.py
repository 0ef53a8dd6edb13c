"""--method paper against the thesis's formulas in NumPy, an exact solver, and LIBSVM."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.svm import SVC
from support import blobs, column, first_of_each, read

K = 8


def frank_wolfe(q, linear):
    w = np.full(len(q), 1 / len(q))
    for _ in range(100):
        gradient = 2 * q @ w + linear
        direction = top_k(-gradient) - w
        slope, curvature = gradient @ direction, direction @ q @ direction
        if slope > -1e-10:
            break
        w = w + direction * (min(1, -slope / (2 * curvature)) if curvature > 0 else 1)
    return w


def top_k(merit):
    return np.isin(np.arange(len(merit)), np.argsort(-merit)[:K]) / K


class Problem:
    def __init__(self, cli, flip="negate"):
        x, self.y = blobs(240, 30, 4, spread=0.7)
        x, given = expit(x), first_of_each(self.y, 10)
        self.cli, self.flip, self.rows = cli, flip, np.array(given)[:, 0]
        self.matrix, self.labels = cli.array(x), cli.table("id,label", given)
        self.x = x.astype(float) if flip == "complement" else (x - x.mean(axis=0, dtype=float)) / x.std(axis=0)

    def run(self, *options):
        return self.cli.job("classify", self.matrix, "--method", "paper", "--sparse", K, "--flip", self.flip, *options)

    def one_against_all(self):
        for c in range(4):
            target, known = self.y[self.rows] == c, self.x[self.rows]
            signs = np.sign(known[target].mean(axis=0) - known[~target].mean(axis=0))
            yield target, signs, np.where(signs > 0, self.x, (self.flip == "complement") - self.x)

    def scores(self, out):
        model = np.load(out / "model.fewsight")
        return (np.load(self.matrix) - model["centre"]) * model["factor"] @ model["weights"].T + model["offsets"]


@pytest.mark.parametrize("flip", ["negate", "complement"])
def test_the_unsupervised_program_gives_the_scores_of_the_formulas(cli, flip):
    problem = Problem(cli, flip)
    out = problem.run("--labels", problem.labels)
    expected = np.column_stack([f @ frank_wolfe(-f.T @ f, 0) for _, _, f in problem.one_against_all()])
    assert np.allclose(problem.scores(out), expected, atol=1e-4)
    assert np.array_equal(*(np.delete(a, problem.rows) for a in (column(out).astype(int), expected.argmax(axis=1))))
    written = [int(row["sign"]) for row in read(out / "signs.csv")]
    assert written == [sign for _, signs, _ in problem.one_against_all() for sign in signs]


@pytest.mark.parametrize("flip", ["negate", "complement"])
def test_the_supervised_program_chooses_what_an_exact_solver_weighs_most(cli, flip):
    problem = Problem(cli, flip)
    chosen = np.load(problem.run("--labels", problem.labels, "--supervised") / "model.fewsight")["weights"] != 0
    for ours, (target, _, flipped) in zip(chosen, problem.one_against_all(), strict=True):
        exact = minimize(
            lambda w, f=flipped[problem.rows], t=target: ((f @ w - t) ** 2).sum(),
            np.full(30, 1 / 30),
            bounds=[(0, 1 / K)] * 30,
            constraints={"type": "eq", "fun": lambda w: w.sum() - 1},
            tol=1e-12,
        ).x
        assert ours.sum() == K and exact[ours].sum() > np.sort(exact)[-K:].sum() - 0.01


def test_the_refit_is_libsvms_on_the_chosen_features(cli):
    problem = Problem(cli)
    scores = problem.scores(problem.run("--labels", problem.labels, "--refit"))
    for ours, (target, _, f) in zip(scores.T, problem.one_against_all(), strict=True):
        chosen = problem.x[:, frank_wolfe(-f.T @ f, 0) > 1e-9]
        svm = SVC(kernel="linear", tol=1e-6).fit(chosen[problem.rows], target)
        assert np.allclose(ours, svm.decision_function(chosen), atol=0.03)


def test_signs_alone_give_the_same_model_and_can_be_borrowed(cli):
    problem = Problem(cli)
    first = problem.run("--labels", problem.labels)
    assert np.array_equal(problem.scores(problem.run("--signs", first / "signs.csv")), problem.scores(first))

    borrowed = [("new", row["feature"], row["sign"]) for row in read(first / "signs.csv") if row["class"] == "3"]
    others = cli.table("id,label", [(row, problem.y[row]) for row in problem.rows if problem.y[row] != 3])
    found = column(problem.run("--signs", cli.table("class,feature,sign", borrowed), "--labels", others))
    assert (found[problem.y == 3] == "new").mean() > 0.8


def test_a_few_signs_typed_by_column_name_are_enough(cli):
    rng = np.random.default_rng(0)
    big = np.arange(100) % 2
    matrix = cli.table("length,mass,noise", rng.normal(size=(100, 3)) + np.outer(big, [6, 6, 0]))
    signs = [("adult", "Length", "+"), ("adult", "mass", "1"), ("young", "mass", "-1")]
    paper = ("classify", matrix, "--method", "paper", "--signs")
    assert ((column(cli.job(*paper, cli.table("class,feature,sign", signs))) == "adult") == big).all()
    cli.refuses(*paper, cli.table("class,feature,sign", [*signs, ("young", "age", 1)]), naming="line 5")
    cli.refuses(*paper, cli.table("class,feature,sign", signs), "--refit", naming="need labelled items")
