"""Changes to a repository: action plans, their preview and governance, and refactorings."""
