from .graph_files import read_graph as read_graph
from .labels import read_labels as read_labels
from .tables import Table as Table
from .tables import read_table as read_table
from .writing import write_csv as write_csv
