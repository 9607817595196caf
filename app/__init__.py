"""The exact geometry of small neural networks.

Start with ``from cubecut import exact, numeric, plot``. Nothing is imported here, so that the
checker loads alone and the command line starts at once.
"""

__version__ = "0.4.0"
