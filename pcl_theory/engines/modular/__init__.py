"""Exact probabilities and polynomials in λ from recorded transitions, by arithmetic modulo primes."""
