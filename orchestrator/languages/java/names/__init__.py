"""What the names in Java code refer to."""
