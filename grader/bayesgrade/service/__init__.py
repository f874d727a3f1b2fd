"""The exercise service: a Django site over the same engine, reports and policy as `grade`."""
