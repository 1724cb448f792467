"""The operator's part in revisions, landings and batches: all of it that needs the archive or the repository."""
