"""The eval scorer against the reference answers of the Berkeley Function Calling Leaderboard."""
