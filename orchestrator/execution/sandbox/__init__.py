"""Where the user's commands run: as they are, under bubblewrap, or inside a wrapper. See docs/reference/safety.md."""
