"""Studio: the intent broker over HTTP, and the page that uses it. docs/guides/studio.md describes both."""
