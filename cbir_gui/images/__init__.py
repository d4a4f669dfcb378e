"""Find picture files, decode each to upright sRGB, and read class labels."""
