from .graph_files import read_graph as read_graph
from .labels import read_labels as read_labels
