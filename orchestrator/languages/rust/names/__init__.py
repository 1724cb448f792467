"""What the names in Rust code mean: a file is read by `items.read`, and resolved by `resolver.RustResolver`."""
