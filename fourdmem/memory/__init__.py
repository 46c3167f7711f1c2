"""Setting goals, and storing notes with the evidence for them."""
