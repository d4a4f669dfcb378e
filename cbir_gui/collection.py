"""The facade that the window, the command line and Python programs all call."""

from cbir_gui.facade.acting import Acting
from cbir_gui.facade.auditing import Auditing
from cbir_gui.facade.browsing import Browsing
from cbir_gui.facade.explaining import Explaining
from cbir_gui.facade.following import Following
from cbir_gui.facade.housekeeping import Housekeeping
from cbir_gui.facade.models import Models
from cbir_gui.facade.sampling import Sampling
from cbir_gui.facade.searching import Searching
from cbir_gui.facade.vectors import Vectors


class Collection(
    Searching,
    Explaining,
    Auditing,
    Browsing,
    Following,
    Acting,
    Vectors,
    Sampling,
    Housekeeping,
    Models,
):
    """A folder of images and its index, or a list of folders, each with its own.

    ``update`` looks for new, changed and removed files. The other methods work on the files
    that it last found, and compute a descriptor that is missing. With ``on_update``, the first of
    them looks for changes itself, and each summary is passed on. With ``compute=False`` they
    never write, and use only the rows that are stored. No work uses more than ``jobs`` threads,
    by default one for each core.
    """
