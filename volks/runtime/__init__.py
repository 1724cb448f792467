"""Hosts the Volks: in Ray actors or in this process, connected to a bus."""
