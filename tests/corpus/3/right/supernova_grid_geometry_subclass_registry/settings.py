from types import SimpleNamespace

config = SimpleNamespace(hubble=70.0, light=299792.458, nodes=2000)
