"""Three-way merges that go on where git stops. See docs/guides/backlog.md."""
