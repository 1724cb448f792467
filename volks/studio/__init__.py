"""Studio: the intent broker over HTTP, and the page that uses it. docs/studio.md describes both."""
