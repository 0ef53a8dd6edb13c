"""Which columns matter: a selector in a scikit-learn pipeline."""

from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import fewsight

data = load_breast_cancer()

selector = fewsight.SvmSelector(keep=5).fit(data.data, data.target)
print("Kept:", ", ".join(data.feature_names[selector.get_support()]))

pipeline = make_pipeline(selector, StandardScaler(), LogisticRegression())
print("Share right on unseen rows:", cross_val_score(pipeline, data.data, data.target).mean())
