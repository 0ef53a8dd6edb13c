"""A few labels: ask which images to label, label those, and get all the others."""

import numpy as np
from sklearn.datasets import load_digits

import fewsight

digits = load_digits()
images = (digits.images * 15).astype(np.uint8)  # A folder of photos would do as well.

asked = fewsight.suggest(images, n=40, features="pixels")
labels = {answer.id: digits.target[int(answer.id)] for answer in asked.results}  # This stands in for you.

run = fewsight.classify(images, labels, features="pixels")
run.save("out")  # Look at out/report.html.
print("A new image is a", fewsight.load("out").apply(images[:1]).results[0].label)
print("Share right:", fewsight.score(run, digits.target)["accuracy"])
