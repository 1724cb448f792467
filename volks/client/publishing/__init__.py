"""Between runs and a forge: issues and reviews come in, and pull requests go out."""
