"""The picture formats that are read, and the file name extensions that announce them."""

# Pillow's names. A fixed list, because some of its other readers start outside programs.
PILLOW_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "GIF", "BMP", "PPM", "JPEG2000", "AVIF")

_ORDINARY = """jpg jpeg jpe jfif jif mpo png apng webp avif heic heif hif tif tiff gif bmp dib
    pbm pgm ppm pnm pfm jp2 j2k j2c jpc jpf jpx"""
_RAW = """3fr arw cr2 cr3 crw dcr dng erf fff iiq k25 kdc mef mos mrw nef nrw orf pef raf raw rw2
    rwl sr2 srf srw x3f"""

RAW_EXTENSIONS = frozenset(f".{name}" for name in _RAW.split())
EXTENSIONS = RAW_EXTENSIONS | {f".{name}" for name in _ORDINARY.split()}
