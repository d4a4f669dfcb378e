"""Errors whose message is one line that a user can act on."""


class CbirError(Exception):
    """Something could not be done. The command line exits with status 1."""


class UsageError(CbirError, ValueError):
    """An option, weight or preset is wrong. The command line exits with status 2."""
