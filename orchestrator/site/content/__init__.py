"""What a site holds: its folders, pages and projects."""
