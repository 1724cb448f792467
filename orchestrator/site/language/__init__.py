"""From plain words to an intent."""
