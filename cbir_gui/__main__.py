"""``python -m cbir_gui`` opens the window."""

import sys

from cbir_gui.gui.main import main

if __name__ == "__main__":
    sys.exit(main())
