class Box:
    def __init__(self, *limits):
        self.limits = limits

    def __contains__(self, point):
        return all(low <= x <= high for x, (low, high) in zip(point, self.limits))


BOX = Box((0.0, 1.0), (0.0, 1.0))
