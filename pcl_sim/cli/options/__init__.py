"""The options that commands share, by subject."""
