"""Two web processes and two workers behind nginx, as docs/deployment.md sets them up."""
