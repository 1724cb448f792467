"""How a test runner is asked for a report, and the reports that belong to no language."""
