"""What the stored calls and turns show: traces, figures, readiness and metrics."""
