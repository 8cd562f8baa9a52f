"""What a case is, and where cases come from: files, the console and real turns."""
