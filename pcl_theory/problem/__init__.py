"""The problem that the theory and the simulator share: graph, labels, parameters and rules."""
