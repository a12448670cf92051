"""The benchmarks: each module has `run(settings)`, which prints its tables."""
