from .core import reweight as update
from .screening import after as prob_disease_after
from .screening import once as prob_disease

__all__ = ["prob_disease", "update", "prob_disease_after"]
