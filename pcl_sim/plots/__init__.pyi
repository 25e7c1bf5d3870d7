from .classes import plot_classes as plot_classes
from .comparison import plot_comparison as plot_comparison
from .graph import plot_graph as plot_graph
from .history import plot_domination_history as plot_domination_history
from .history import plot_energy as plot_energy
from .history import plot_territories as plot_territories
from .saving import save_figure as save_figure
