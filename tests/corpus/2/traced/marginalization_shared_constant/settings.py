TAILS = (0.16, 0.84)
CUT = 2e-1
