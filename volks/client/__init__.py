"""Starts, follows and steers runs, and keeps what is known of them on this machine."""
