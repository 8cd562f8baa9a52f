"""What is remembered about a conversation and a customer."""
