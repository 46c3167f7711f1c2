"""The code that notes cite: finding it in a text, and seeing whether it has changed since."""
