"""A column as it was sent, and its reading as numbers, labels or times."""
