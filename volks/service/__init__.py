"""A team that keeps running, its operator, and the checks of a set-up."""
