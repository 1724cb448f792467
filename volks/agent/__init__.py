"""What every Volk is built from."""
