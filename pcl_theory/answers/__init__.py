"""The answers that the theory and the simulator share: states, laws and the questions asked of them."""
