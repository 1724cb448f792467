"""What the tests were seen to run, and what analysis makes of that. See docs/reference/proof.md."""
