"""What long work needs besides its mathematics: a budget, progress, threads, checkpoints and kernels."""
