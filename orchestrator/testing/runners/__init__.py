"""One module for each family of test runners: how to ask it for a report, and how to read that."""
