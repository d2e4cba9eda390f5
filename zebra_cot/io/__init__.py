"""Every reader of users' files, and every output folder."""
