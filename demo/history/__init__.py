"""A made-up week, so that no console page opens empty.

A few scenes are played through the real gate, cards and tools, and rolled back, which leaves the
audit log and the shop as they were. Their rows are then copied across the week.
"""

MODEL = "sample-model"
PRICES = {"input": 2.5, "output": 10.0}
