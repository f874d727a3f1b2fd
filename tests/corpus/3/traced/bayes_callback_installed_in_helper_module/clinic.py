import numpy as np

_settings = {}


def configure(**settings):
    _settings.update(settings)


def examine(signs, prevalence, hit, false_alarm):
    table = {"+": np.array([hit, false_alarm]), "-": np.array([1 - hit, 1 - false_alarm])}
    belief = np.array([prevalence, 1 - prevalence])
    for sign in signs:
        belief = _settings["inference"](belief, table[sign])
    return float(belief[0])
