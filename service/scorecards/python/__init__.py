"""The Python entry points: the functions, the client and Dask."""
