"""No labels: find what recurs."""

from collections import Counter

from sklearn.datasets import load_digits

import fewsight

digits = load_digits()

run = fewsight.topics(digits.data, topics=10, quiet=True)  # Leave out the number, and it finds its own.
print(Counter(answer.label for answer in run.results))
print("Pairwise F1:", fewsight.score(run, digits.target)["f1"])
