"""What the tests, the benchmarks and the demo share: networks to run, and ways to run and judge them."""
