"""Git: the user's repository, and private workspaces that borrow its objects."""
