"""Right and wrong simulators, and worked variants, that the benchmarks and the tests share."""
