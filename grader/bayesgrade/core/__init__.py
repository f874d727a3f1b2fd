"""What every other part uses: reports, flags, errors, limits and values."""
