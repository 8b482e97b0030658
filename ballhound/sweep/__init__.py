"""Many runs from one file: arms times seeds, on this machine or a Dask cluster."""
