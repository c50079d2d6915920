"""Where shards run: on this machine, or on a Dask cluster."""
