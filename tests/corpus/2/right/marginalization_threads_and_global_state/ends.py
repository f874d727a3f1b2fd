def central(grid, p, tail=0.16):
    """Trim cells from each end until a tail has gone."""
    low, high, gone = 0, len(p) - 1, 0.0
    while (gone := gone + p[low]) < tail:
        low += 1
    gone = 0.0
    while (gone := gone + p[high]) < tail:
        high -= 1
    return grid[low], grid[high]
