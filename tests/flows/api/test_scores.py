import numpy as np
import pandas as pd
import pytest

import bnqa

GOLD = pd.DataFrame(
    {"id": [5225754983651766092, 2], "question": "কী?", "context": "ঢাকা বড়।"}
    | {"right": ["ঢাকা", None], "is_impossible": [False, True]}
)
COLUMNS = {"answer": "right"}
SAID = pd.DataFrame({"id": GOLD["id"], "answer": ["ঢাকা", np.nan]})


@pytest.mark.parametrize(
    "said",
    [
        SAID,
        SAID.convert_dtypes(),
        SAID.set_index("id"),
        SAID.set_index("id")["answer"],
        SAID.to_dict("records"),
        {np.int64(5225754983651766092): np.str_("ঢাকা"), "2": ""},
    ],
)
def test_predictions_come_in_the_forms_that_a_notebook_has(said):
    scores = bnqa.evaluate(GOLD, said, columns=COLUMNS)
    assert (scores["exact_match"], scores["count"], scores["missing"]) == (100, 2, 0)


def test_a_misspelt_column_is_named():
    with pytest.raises(bnqa.UserError, match="no column is called rihgt"):
        bnqa.evaluate(GOLD, SAID, columns={"answer": "rihgt"})


@pytest.mark.parametrize(
    ("said", "message"),
    [
        (["ঢাকা", ""], "predictions should be a file's path, a DataFrame or a list of dicts"),
        (SAID.drop(columns="id"), "predictions, row 1: the field 'id' is missing"),
        (SAID.astype({"id": float}), "was rounded as a number"),
        (SAID.head(0), "predictions: holds no predictions"),
        ("absent.csv", "absent.csv: No such file"),
    ],
)
def test_faulty_predictions_are_named(said, message):
    with pytest.raises(bnqa.UserError, match=message):
        bnqa.evaluate(GOLD, said, columns=COLUMNS)
