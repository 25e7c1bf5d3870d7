"""Proofs for all t, by induction with z3. Only `api`, `lemmas` and `reports` load without z3."""
