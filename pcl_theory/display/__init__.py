"""Tables and drawings of a `Distribution`, and the colours and text rules that all plots share."""
