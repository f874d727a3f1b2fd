def grid_step(grid):
    span = abs(grid[-1]) - abs(grid[0])
    return span / (len(grid) - 1)
