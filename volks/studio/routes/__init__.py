"""The HTTP API, a module for each part of the page. Each has a function that makes its router."""
