"""Changes to a repository: action plans, their preview and governance, refactorings, checkouts and test runs."""
