"""Tags on whole bags: each bag has three digits, and says only which they are, not which is which."""

import numpy as np
from sklearn.datasets import load_digits

import fewsight

digits = load_digits()
bags = np.random.default_rng(0).permutation(len(digits.data)) // 3
tags = {bag: set(digits.target[bags == bag]) for bag in set(bags)}

# For photos with names it is just fewsight.tag("photos/", "tags.csv").
run = fewsight.tag(digits.data, tags, bags=bags)
print("Share right:", fewsight.score(run, digits.target)["accuracy"])
