"""The `pcl` command: a thin layer over the two packages."""
