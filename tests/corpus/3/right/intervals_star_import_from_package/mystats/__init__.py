from .densities import posterior_from_chi2
from .summaries import confidence_interval, posterior_mean, posterior_std

__all__ = ["posterior_from_chi2", "posterior_mean", "posterior_std", "confidence_interval"]
