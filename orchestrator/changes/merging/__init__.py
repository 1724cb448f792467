"""Three-way merges that go on where git stops. See docs/landing.md."""
