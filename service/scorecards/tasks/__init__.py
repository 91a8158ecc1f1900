"""From a request's columns to what the arithmetic is given."""
