from .saving import save_figure as save_figure
