"""One pack for each language. Only `orchestrator/index/languages.py` loads them."""
