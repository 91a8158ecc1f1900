"""How sure a metric is, and how sure the difference between two models is. One file a method."""
