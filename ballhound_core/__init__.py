"""What every layer needs: kernels and their records, random numbers, errors and settings."""
