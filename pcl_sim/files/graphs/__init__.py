"""One reader for each format of graphs. Each returns `Edges`."""
