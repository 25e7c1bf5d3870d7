"""The forward recursion on states packed into machine words, in floats, with a record for exact replay."""
