"""The few small values that rows are read into. They are immutable, and know how to merge."""
