"""`volks clean`: finds what ended runs have left, so that it can be shown before it is removed."""
