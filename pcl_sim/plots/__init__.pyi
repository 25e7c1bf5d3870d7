from .classes import plot_classes as plot_classes
from .comparison import plot_comparison as plot_comparison
from .graph import plot_graph as plot_graph
from .saving import save_figure as save_figure
