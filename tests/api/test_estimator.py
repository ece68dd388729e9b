import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

import dmkit
from dmkit.api.estimator import RuleClassifier


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_mixed_frame_gives_the_rules_and_predictions_of_the_run(examples, read):
    frame = read(examples / "clinic.csv")
    features = frame[[name for name in frame.columns if name != "diagnosis"]]
    model = RuleClassifier("cba", min_support=0.05, ignore="bmi").fit(features, frame["diagnosis"])
    run = dmkit.mine.cba(frame, target="diagnosis", min_support=0.05, ignore="bmi")
    assert model.run_.digest == run.digest
    assert list(pickle.loads(pickle.dumps(model)).predict(features)) == list(
        run.predict(frame)["prediction"]
    )


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_the_checks_of_scikit_learn_pass():
    results = check_estimator(RuleClassifier(), on_fail=None)
    assert [each["check_name"] for each in results if each["status"] == "failed"] == []


def test_a_grid_search_over_a_pipeline():
    values, labels = load_iris(return_X_y=True)
    grid = [
        {"ruleclassifier__min_support": [0.9, 0.05]},
        {"ruleclassifier__method": ["subgroup-voting"], "ruleclassifier__top": [1]},
    ]
    pipeline = make_pipeline(SimpleImputer(), RuleClassifier())
    search = GridSearchCV(pipeline, grid, cv=3, error_score="raise").fit(values, labels)
    useless, cba, voting = search.cv_results_["mean_test_score"]
    assert useless < 0.4 and cba > 0.9 and voting > 0.9


def test_probabilities_follow_classes_that_sort_otherwise_as_text():
    values, labels = load_iris(return_X_y=True)
    labels = np.array([2, 10, 30])[labels]
    assert (
        cross_val_score(RuleClassifier(), values, labels, cv=3, scoring="roc_auc_ovr").min() > 0.9
    )
    with pytest.raises(NotFittedError):
        RuleClassifier().predict(values)
