"""What each report says. A section is a function from a result to a `Section`, or to `None`."""
