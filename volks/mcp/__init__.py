"""`volks mcp`: impact analysis and runs as tools for coding agents."""
