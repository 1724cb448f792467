"""Settles the tokens that the index could not resolve: which of the things of that name does each mean?"""
