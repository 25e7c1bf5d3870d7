"""What long work needs besides its mathematics: a budget, progress, threads, checkpoints and kernels."""

from pcl_theory.runtime.interrupts import repeat_ignored_interrupts

repeat_ignored_interrupts()
