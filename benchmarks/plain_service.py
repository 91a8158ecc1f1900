"""The peer over HTTP: FastAPI, pydantic and scikit-learn, as one would write it in an afternoon."""

import numpy as np
from fastapi import FastAPI
from pydantic import BaseModel
from sklearn import metrics as sk

app = FastAPI()


class Predictions(BaseModel):
    actual: list[int]
    score: list[float]


def binary_metrics(actual, score):
    predicted = (score >= 0.5).astype(int)
    sk.confusion_matrix(actual, predicted)
    precision, recall, f1, _ = sk.precision_recall_fscore_support(
        actual, predicted, average="binary"
    )
    return {
        "accuracy": sk.accuracy_score(actual, predicted),
        "precision": precision,
        "recall": recall,
        "f1": f1,
        "mcc": sk.matthews_corrcoef(actual, predicted),
        "roc_auc": sk.roc_auc_score(actual, score),
        "average_precision": sk.average_precision_score(actual, score),
        "log_loss": sk.log_loss(actual, score),
        "brier": sk.brier_score_loss(actual, score),
    }


@app.post("/v1/classification")
def classification(predictions: Predictions):
    return {"metrics": binary_metrics(np.array(predictions.actual), np.array(predictions.score))}
