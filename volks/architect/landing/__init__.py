"""U:Ar's part in landings and batches."""
