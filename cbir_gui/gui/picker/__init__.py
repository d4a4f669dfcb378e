"""The left sidebar: the pictures of the collection, to pick a query from."""
