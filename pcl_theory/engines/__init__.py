"""The engines, which step a layer of weighted states forward. `choice` gives the one for a model."""
