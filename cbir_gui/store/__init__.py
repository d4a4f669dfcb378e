"""The catalog, feature columns, thumbnails and imported vectors on disk."""
