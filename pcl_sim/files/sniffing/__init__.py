"""All that guesses a table's layout, behind one call: `sniff` returns a `Dialect`."""

from pcl_sim.files.sniffing.dialect import Dialect
from pcl_sim.files.sniffing.heading import Recogniser
from pcl_sim.files.sniffing.sniffer import sniff

__all__ = ["Dialect", "Recogniser", "sniff"]
