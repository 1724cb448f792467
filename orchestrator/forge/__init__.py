"""GitHub and GitLab behind one interface. See docs/forges.md."""
