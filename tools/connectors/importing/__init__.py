"""From a file or a server to drafts or live tools, keeping what admins have changed."""
