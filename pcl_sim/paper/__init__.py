"""The experiments of the paper, rerun: what ``pcl reproduce`` does."""
