"""Finding work that is alike, for staff to look at. Nothing here affects a mark."""
