"""The failure that commands report in words rather than with a traceback."""


class ClusterError(Exception):
    """The cluster or one of its programs did not do what was asked."""
