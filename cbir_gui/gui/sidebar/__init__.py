"""The right sidebar: the query, and how pictures are compared with it."""
