"""Exact algebra in λ: the real roots of polynomials, and numbers that record their comparisons."""
