"""Judging what happened in a case. Pure functions, with no model and no database."""
