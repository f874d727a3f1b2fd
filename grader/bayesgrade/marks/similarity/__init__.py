"""Work that is alike, for staff to look at. Nothing here bears on a mark."""
