"""The cost of one chat turn, on Handrail and on its peers. `docs/speed.md` has the method."""


class BenchmarkError(Exception):
    """The run cannot give a figure worth trusting."""
