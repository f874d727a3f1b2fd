"""Model answers, one module per exercise. Keep them from students."""
