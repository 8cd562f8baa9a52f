"""Plays tau-bench's recorded model runs through the real socket, gate, cards and worker."""
