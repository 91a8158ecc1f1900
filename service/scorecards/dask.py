"""Scorecards of Dask DataFrames. Workers summarise their partitions, and no row leaves them."""

from scorecards.python.dask import classification, mean, ranking, regression

__all__ = ["classification", "mean", "ranking", "regression"]
