import numpy as np


class Criteria:
    def aic(self, chi2_min, n_params, n_data):
        return np.sum([chi2_min, 2 * n_params, 2 * n_params * (n_params + 1) / (n_data - n_params - 1)])

    def aic_ratio(self, aic_1, aic_2):
        return 10 ** (np.float64(aic_1 - aic_2) / (2 * np.log(10)))

    def bayes_factor(self, first, second):
        def effective_chi2(table):
            delta = table - table.min()
            return table.min() - 2 * np.log(np.exp(-delta[delta < 60] / 2).sum() / table.size)

        return self.aic_ratio(effective_chi2(second), effective_chi2(first))

    def jeffreys(self, k):
        size = np.maximum(k, 1 / k)
        words = ["very strong", "strong", "substantial"]
        return np.select([size > 30, size > 10, size > 3], words, "barely worth mentioning")[()]
