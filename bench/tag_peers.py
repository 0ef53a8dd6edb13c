"""Other ways from tagged bags to named rows: tag_peers.py METHOD FOLDER, from its problem.npz to its answers.npz."""

import sys
from collections.abc import Callable
from pathlib import Path

import numpy as np

Answers = tuple[np.ndarray, np.ndarray]  # For the tagged rows, where -1 is none; and for the new ones.


def fit_svm(x: np.ndarray, wanted: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    from sklearn.svm import SVC

    if wanted.all() or not wanted.any():
        return lambda rows: np.full(len(rows), 1.0 if wanted.all() else -9.0)
    return SVC().fit(x, wanted).decision_function


def one_against_rest(x: np.ndarray, bag: np.ndarray, has: np.ndarray, new: np.ndarray, rounds: int) -> Answers:
    """With one round, each row takes all its bag's tags. With more it is mi-SVM (Andrews et al., 2002)."""
    centre, scale = x.mean(0), x.std(0) + 1e-9
    x, new, scores, fresh = (x - centre) / scale, (new - centre) / scale, [], []
    for candidate in has[bag].T:
        wanted = candidate
        for _ in range(rounds):
            score = fit_svm(x, wanted)
            own, before = score(x), wanted
            best = np.full(len(has), -np.inf)
            np.maximum.at(best, bag, own)
            wanted = candidate & ((own > 0) | (own == best[bag]))
            if (wanted == before).all():
                break
        scores.append(np.where(candidate, own, -np.inf))
        fresh.append(score(new))
    return np.where(has[bag].any(1), np.argmax(scores, 0), -1), np.argmax(fresh, 0)


def prototype(x: np.ndarray, bag: np.ndarray, has: np.ndarray, new: np.ndarray) -> Answers:
    import recipe

    model = recipe.fit(x, bag, has)
    return model.labels, model.predict(new)


METHODS: dict[str, Callable[..., Answers]] = {
    "copied tags": lambda *problem: one_against_rest(*problem, rounds=1),  # type: ignore[misc]
    "mi-SVM": lambda *problem: one_against_rest(*problem, rounds=10),  # type: ignore[misc]
    "prototype": prototype,
}

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    problem = np.load(folder / "problem.npz")
    tagged, new = METHODS[sys.argv[1]](
        np.load(folder / "seen.npy"), problem["bag"], problem["has"], np.load(folder / "new.npy")
    )
    np.savez(folder / "answers.npz", tagged=tagged, new=new)
