"""The shop's tools, one module per scene. Importing this package registers them all."""

# In the order in which the chat offers them.
from demo.tools import orders, returns, products, account  # isort: skip

__all__ = ["account", "orders", "products", "returns"]
