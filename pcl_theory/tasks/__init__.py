"""Independent tasks through joblib, which stop when their caller does."""
