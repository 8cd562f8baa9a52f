"""The shop's tools, one module per scene. Importing this package registers them all."""

from demo.tools import account, orders, products, returns

__all__ = ["account", "orders", "products", "returns"]
