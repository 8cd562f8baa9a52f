"""Times every console page on PostgreSQL, with a small history and with a very large one."""
