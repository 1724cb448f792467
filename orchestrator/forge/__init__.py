"""GitHub and GitLab behind one interface. See docs/guides/backlog.md."""
