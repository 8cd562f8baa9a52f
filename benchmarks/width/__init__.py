"""What grows with length, numbers and time: conversations, sockets, memory, routes, commands."""
