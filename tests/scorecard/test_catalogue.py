from sklearn import metrics as sk

import scorecards
from docs.make_metrics_page import PAGE, page


def test_the_metrics_page_is_current():
    assert PAGE.read_text(encoding="utf-8") == page(), "run python docs/make_metrics_page.py"


def test_every_metric_is_explained_and_on_the_page():
    for entry in scorecards.catalogue().metrics:
        assert entry.meaning.endswith(".")
        assert f"| `{entry.name}` |" in page()
        assert not entry.scikit_learn or hasattr(sk, entry.scikit_learn.partition("(")[0])
