"""From a dataset to a scorecard: estimates, checks, curves, warnings and weak spots."""
