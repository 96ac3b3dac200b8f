"""From bytes to values with positions. Nothing here knows what the keys mean to Hermes."""
