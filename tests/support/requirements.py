import os

import pytest


def require(found, what):
    """Skip for want of a program, saying which. In CI nothing may be missing."""
    if not found:
        give_up = pytest.fail if os.environ.get("TESTS_REQUIRE_ALL") else pytest.skip
        give_up(f"{what} is not installed")
    return found
