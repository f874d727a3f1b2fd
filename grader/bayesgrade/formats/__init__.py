"""Notebooks, spreadsheets and TOML, read as people save them."""
