"""Approve writes while processes die, and judge the run by the receiving side's own ledger."""
