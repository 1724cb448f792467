"""TypeScript and JavaScript, read as one language because their files import each other."""
