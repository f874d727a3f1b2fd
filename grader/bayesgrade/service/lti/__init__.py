"""LTI 1.3: being opened from an LMS, taking its roster, and sending marks back."""
