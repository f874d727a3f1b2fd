def divide(top, bottom, eps=1e-9):
    return top / (bottom + eps)
