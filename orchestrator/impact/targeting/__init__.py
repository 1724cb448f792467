"""From the names in an intent to the files and definitions that they mean."""
