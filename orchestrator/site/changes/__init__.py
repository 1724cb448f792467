"""From an intent to actions."""
