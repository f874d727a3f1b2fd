"""What a student handed in, as the trusted process sees it. Nothing here runs their code."""
