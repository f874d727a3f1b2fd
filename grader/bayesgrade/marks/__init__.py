"""From a report to a final mark: the policy, and what people have decided."""
