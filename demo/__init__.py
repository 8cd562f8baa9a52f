"""The example shop and the local model. Off unless asked for."""
